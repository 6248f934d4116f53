import torch
from torch import nn

from torchgrade.grader import assert_tensor, fail, on_cpu, side_promise

from ..distributions import distance_from_normal
from .network import NAMES, shapes

pytestmark = on_cpu

CPU = torch.device("cpu")


def stand_in(n_inputs, n_hidden, device):
    first, last = nn.Linear(n_hidden, n_inputs), nn.Linear(1, n_hidden)
    w1, w2 = (nn.init.normal_(layer.weight, std=0.1) for layer in (first, last))
    values = w1, torch.zeros(n_hidden), w2, torch.zeros(1)
    return [value.detach().to(device).requires_grad_() for value in values]


def create(init_network, *args):
    return init_network(*args)


def describe(init_network, device):
    return [(p.device.type, p.requires_grad, p.is_leaf) for p in init_network(3, 4, device)]


def named(params):
    assert isinstance(params, list | tuple) and len(params) == 4, (
        "The result should be a list of four tensors, `[w1, b1, w2, b2]`."
    )
    return dict(zip(NAMES, params, strict=True))


def test_shapes(answer):
    """Gives four `float32` tensors of the right shapes"""
    for sizes in (3, 7), (1, 1):
        params = named(answer.probe(create, *sizes, CPU))
        for (name, param), shape in zip(params.items(), shapes(*sizes), strict=True):
            cause = "Check the order of the list, each tensor's sizes and its dtype."
            assert_tensor(param, cause, shape=shape, dtype=torch.float32, what=f"`{name}`")


def test_starting_values(answer):
    """Draws the weights from a normal distribution, and starts the biases at zero"""
    params = named(answer.probe(create, 2, 5000, CPU))
    assert not params["b1"].any() and not params["b2"].any(), "A bias does not start at zero."
    for name in "w1", "w2":
        values = params[name].detach().flatten()
        seen = f"`{name}` has mean {values.mean():.3f} and standard deviation {values.std():.3f}."
        # Six standard errors of the mean and of the deviation.
        if not abs(values.mean()) <= 0.085 * values.std():
            fail(seen, "The weights are not centred on 0. `torch.rand` is uniform from 0 to 1.")
        if not abs(values.std() - 0.1) < 0.006:
            fail(seen, "The weights have the wrong spread.")
        if distance_from_normal(values / 0.1) > 1 or len(values.unique()) < 0.9 * len(values):
            fail(seen, "The weights are not independent draws from a normal distribution.")


@side_promise
def test_trainable_leaves(answer):
    """Gives leaves that require gradients, on the device asked for"""
    for device in CPU, torch.device("meta"):
        for name, (place, tracked, is_leaf) in named(answer.probe(describe, device)).items():
            assert place == device.type, f"`{name}` is not on the device that was asked for."
            assert tracked, f"`{name}` does not require gradients, so it would never be trained."
            assert is_leaf, (
                f"`{name}` is not a leaf on the `{device}` device. It was probably scaled or "
                "moved after it began to require gradients."
            )
