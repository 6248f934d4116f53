import numpy as np
import torch
from torch import nn

from torchgrade.grader import right, wrong


def drawn(draw, n_inputs, n_hidden):
    return [draw(n_inputs, n_hidden), torch.zeros(n_hidden), draw(n_hidden, 1), torch.zeros(1)]


def small_normal(*shape):
    return torch.randn(shape) / 10


def finished(params, device):
    return [param.to(device).requires_grad_() for param in params]


@wrong("trainable_leaves", says="not a leaf")
def scaled_afterwards(n_inputs, n_hidden, device):
    return [0.1 * param for param in finished(drawn(torch.randn, n_inputs, n_hidden), device)]


@wrong("trainable_leaves", says="not a leaf")
def moved_afterwards(n_inputs, n_hidden, device):
    return [one.requires_grad_().to(device) for one in drawn(small_normal, n_inputs, n_hidden)]


@wrong("trainable_leaves", says="not on the device")
def device_ignored(n_inputs, n_hidden, device):
    return finished(drawn(small_normal, n_inputs, n_hidden), "cpu")


@wrong("starting_values", says="not centred")
def rand_for_randn(n_inputs, n_hidden, device):
    return finished(drawn(lambda *shape: 0.1 * torch.rand(shape), n_inputs, n_hidden), device)


@wrong("starting_values", says="spread")
def unscaled(n_inputs, n_hidden, device):
    return finished(drawn(torch.randn, n_inputs, n_hidden), device)


@wrong("starting_values", says="normal distribution")
def uniform_of_the_same_spread(n_inputs, n_hidden, device):
    draw = lambda *shape: torch.empty(shape).uniform_(-0.173, 0.173)
    return finished(drawn(draw, n_inputs, n_hidden), device)


@wrong("shapes", says="order of the list")
def weights_first(n_inputs, n_hidden, device):
    w1, b1, w2, b2 = finished(drawn(small_normal, n_inputs, n_hidden), device)
    return [w1, w2, b1, b2]


@wrong("independent_draws", says="reused")
def same_stream_twice(n_inputs, n_hidden, device):
    w = torch.randn(n_inputs, n_hidden, device=device) * 0.1
    return [
        t.requires_grad_()
        for t in (
            w,
            torch.zeros(n_hidden, device=device),
            w[0, :, None].clone(),
            torch.zeros(1, device=device),
        )
    ]


@right
def parameters(n_inputs, n_hidden, device):
    return [nn.Parameter(one.to(device)) for one in drawn(small_normal, n_inputs, n_hidden)]


@right
def drawn_by_numpy(n_inputs, n_hidden, device):
    draw = lambda *shape: torch.from_numpy(np.random.normal(0, 0.1, shape)).float()
    return finished(drawn(draw, n_inputs, n_hidden), device)
