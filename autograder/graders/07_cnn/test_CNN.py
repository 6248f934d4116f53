import torch

from torchgrade.grader import likely, once, side_promise, weight

from ..architecture import (
    BATCH_AXIS,
    assert_output_shapes,
    assert_parameters,
    assert_run,
    assert_trainable,
)
from ..network_probes import run_with_random_parameters
from .lenet import LENET, layers

MODES = [True, False, False]


def stand_in():
    return layers()


@once
def batches():
    # The loud image spreads its scores so far that probabilities underflow, its neighbour's too.
    return [LENET.batch(1), LENET.batch(1), torch.cat([1e4 * LENET.batch(1), LENET.batch(1)])]


def shared_run(answer):
    """One run serves two checks, since building the network is much of their cost."""
    with likely(BATCH_AXIS, when="RuntimeError"):
        return answer.shared(
            run_with_random_parameters,
            ((), {}),
            None,
            LENET.scalar,
            batches(),
            MODES,
            answer.device,
        )


@weight(2)
def test_parameters(answer, device):
    """Registers the 431,080 parameters of the four layers"""
    assert_parameters(answer, LENET, device)


@weight(2)
def test_any_batch(answer):
    """Maps (N, 1, 28, 28) to (N, 10) for any N"""
    assert_output_shapes(shared_run(answer)["outputs"], batches(), 10)


@weight(5)
def test_layers(answer):
    """Computes the stated log-probabilities, in either mode and however sure it is"""
    assert_run(shared_run(answer), LENET, batches(), MODES)


@side_promise
def test_trainable(answer, device):
    """Gradients reach every parameter"""
    assert_trainable(answer, LENET, device)
