import math

import torch.nn.functional as F

from torchgrade.grader import side_promise, weight

from ..architecture import Design, assert_computes, assert_parameters, assert_trainable


def forward(x, parameters, *, skip=1):
    gain, *blocks, head_weight, head_bias = parameters
    for block in zip(blocks[::2], blocks[1::2], strict=True):
        x = skip * x + gain * F.linear(x, *block).relu()
    return F.linear(x, head_weight, head_bias)


def design(width, depth, outputs):
    return Design(
        item=(width,),
        shapes=[(), *[(width, width), (width,)] * depth, (outputs, width), (outputs,)],
        forwards=[forward],
        lookalikes=[("A block's input is not added back.", lambda x, p: forward(x, p, skip=0))],
        args=(width, depth, outputs),
    )


@weight(3)
def test_parameters(answer, device):
    """Registers the gain, a layer for each block, and the head"""
    for network in (design(6, 1, 4), design(7, 4, 3)):
        assert_parameters(answer, network, device)


@weight(3)
def test_layers(answer, device):
    """Computes the stated function from its own parameters, in either mode"""
    for network in (design(9, 1, 5), design(8, 3, 2)):
        batches = [network.batch(12), network.batch(1)]
        assert_computes(answer, network, batches, [True, False], device)


@side_promise
def test_trainable(answer, device):
    """The gain starts at 0.1, and gradients reach every parameter"""
    network = design(5, 2, 3)
    found = assert_parameters(answer, network, device)
    gain, _ = found["ranges"][[math.prod(shape) for shape in found["shapes"]].index(1)]
    assert abs(gain - 0.1) < 1e-6, f"The gain starts at {gain:.3g}."
    assert_trainable(answer, network, device)
