import math

import torch.nn.functional as F

from torchgrade.grader import side_promise, weight

from ..architecture import Design, assert_computes, assert_parameters, assert_trainable


def forward(x, parameters, *, skip=1):
    gain, *blocks, head_weight, head_bias = parameters
    for block in zip(blocks[::2], blocks[1::2], strict=True):
        x = skip * x + gain * F.linear(x, *block).relu()
    return F.linear(x, head_weight, head_bias)


def design(width, depth, outputs, gain=0.7):
    return Design(
        item=(width,),
        shapes=[(), *[(width, width), (width,)] * depth, (outputs, width), (outputs,)],
        forwards=[forward],
        lookalikes=[("A block's input is not added back.", lambda x, p: forward(x, p, skip=0))],
        args=(width, depth, outputs),
        rival=(width + 1, depth + 1, outputs + 1),
        scalar=gain,
    )


@weight(3)
def test_parameters(answer, device):
    """Registers the gain, a layer for each block, and the head"""
    for network in (design(6, 1, 4), design(7, 4, 3), design(2, 35, 3)):
        assert_parameters(answer, network, device)


@weight(3)
def test_layers(answer, device):
    """Computes the stated function from its own parameters, in either mode"""
    # Training may take the gain anywhere, below 0 and above 1 too.
    networks = design(9, 1, 9), design(8, 3, 2, gain=-1.3), design(6, 2, 1, gain=2.1)
    for network in (*networks, design(1, 1, 3)):
        batches = [network.batch(12), network.batch(1), 1e5 * network.batch(40)]
        assert_computes(answer, network, batches, [True, False, False], device)


@side_promise
def test_trainable(answer, device):
    """The gain starts at 0.1, and gradients reach every parameter"""
    network = design(5, 2, 3)
    found = assert_parameters(answer, network, device)
    gain, _ = found["ranges"][[math.prod(shape) for shape in found["shapes"]].index(1)]
    assert abs(gain - 0.1) < 1e-6, f"The gain starts at {gain:.3g}."
    assert_trainable(answer, network, device)
