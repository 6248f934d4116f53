import torch

from torchgrade.grader import side_promise, weight

from ..architecture import (
    assert_computes,
    assert_output_shapes,
    assert_parameters,
    assert_trainable,
)
from .lenet import LENET, layers


def stand_in():
    return layers()


@weight(2)
def test_parameters(answer, device):
    """Registers the 431,080 parameters of the four layers"""
    assert_parameters(answer, LENET, device)


@weight(2)
def test_any_batch(answer, device):
    """Maps (N, 1, 28, 28) to (N, 10) for any N"""
    assert_output_shapes(answer, LENET, 10, device)


@weight(5)
def test_layers(answer, device):
    """Computes the stated log-probabilities, in either mode and however sure it is"""
    # The loud image spreads its scores so far that probabilities underflow, its neighbour's too.
    loud_and_quiet = torch.cat([1e4 * LENET.batch(1), LENET.batch(1)])
    batches = [LENET.batch(2), LENET.batch(1), loud_and_quiet]
    assert_computes(answer, LENET, batches, [True, False, False], device)


@side_promise
def test_trainable(answer, device):
    """Gradients reach every parameter"""
    assert_trainable(answer, LENET, device)
