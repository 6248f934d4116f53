import numpy as np
import torch
from torch.utils.data import TensorDataset

from torchgrade.grader import right, wrong


def inputs(n):
    return 2 * torch.rand(n, 1) - 1


@wrong("exact_line", says="broadcasts")
def noise_is_a_vector(a, b, n, noise):
    x = inputs(n)
    return TensorDataset(x, a * x + b + noise * torch.randn(n))


@wrong("inputs", says="not uniform")
def from_zero_to_one(a, b, n, noise):
    x = torch.rand(n, 1)
    return TensorDataset(x, a * x + b + noise * torch.randn(n, 1))


@wrong("noise", says="not centred")
def rand_for_randn(a, b, n, noise):
    x = inputs(n)
    return TensorDataset(x, a * x + b + noise * torch.rand(n, 1))


@wrong("noise", says="same error")
def one_draw_for_all(a, b, n, noise):
    x = inputs(n)
    return TensorDataset(x, a * x + b + noise * torch.randn(1))


@wrong("noise", says="wrong spread")
def noise_taken_as_variance(a, b, n, noise):
    x = inputs(n)
    return TensorDataset(x, a * x + b + noise**0.5 * torch.randn(n, 1))


@wrong("noise", says="not normally")
def uniform_of_the_same_spread(a, b, n, noise):
    x = inputs(n)
    return TensorDataset(x, a * x + b + noise * 3**0.5 * inputs(n))


@wrong("exact_line", says="float64")
def left_as_float64(a, b, n, noise):
    x = torch.from_numpy(np.random.uniform(-1, 1, (n, 1)))
    return TensorDataset(x, a * x + b + noise * torch.randn(n, 1))


@wrong("exact_line", says="`y` first")
def targets_first(a, b, n, noise):
    x = inputs(n)
    return TensorDataset(a * x + b + noise * torch.randn(n, 1), x)


@wrong("special_lines", says="tails")
def clipped_noise(a, b, n, noise):
    x = torch.rand(n, 1) * 2 - 1
    return TensorDataset(x, a * x + b + noise * torch.randn(n, 1).clamp(-3, 3))


@right
def evenly_spaced(a, b, n, noise):
    x = torch.linspace(-1, 1, n).unsqueeze(1)
    return TensorDataset(x, a * x + b + noise * torch.randn_like(x))


@right
def drawn_by_numpy(a, b, n, noise):
    generator = np.random.default_rng(np.random.randint(2**31))
    x = generator.uniform(-1, 1, (n, 1))
    return TensorDataset(*(torch.Tensor(one) for one in (x, generator.normal(a * x + b, noise))))
