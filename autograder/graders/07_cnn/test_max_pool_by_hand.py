import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_follows_device,
    assert_gradients,
    assert_tensor,
    builds_on,
    forbid,
    likely,
    side_promise,
    weight,
)

pytestmark = forbid("pool1d", "pool2d", "pool3d")


def stand_in(images, size):
    return F.max_pool2d(images, size)


def assert_pools(answer, images, size, cause):
    with likely(cause):
        got = answer(images, size)
    assert_close(
        got,
        F.max_pool2d(images, size),
        cause,
        lookalikes={
            "These are the blocks' means.": lambda: F.avg_pool2d(images, size),
            "Negative values are lost: does the maximum start from zero?": (
                lambda: F.max_pool2d(images, size).relu()
            ),
            "Blocks that stick out over the edge are kept.": (
                lambda: F.max_pool2d(images, size, ceil_mode=True)
            ),
        },
    )


@weight(3)
def test_blocks(answer):
    """Takes the largest value of each 2 by 2 block"""
    cause = "A block is a square of neighbours in one channel, not a run of values in memory."
    assert_pools(answer, torch.randn(2, 3, 8, 10) - 1, 2, cause)


@weight(2)
@builds_on(test_blocks)
def test_other_sizes(answer):
    """Works for any block size"""
    cause = "Both the block and the step between blocks follow `size`."
    assert_pools(answer, torch.randn(1, 2, 6, 9), 3, cause)
    assert_pools(answer, torch.randn(2, 1, 2, 3), 1, cause)


@weight(2)
@builds_on(test_blocks)
def test_ragged_edges(answer):
    """Drops the rows and columns that fill no block"""
    cause = "What is left over at the bottom and on the right is dropped."
    assert_pools(answer, torch.randn(2, 3, 8, 10), 3, cause)


@builds_on(test_blocks)
def test_gradients(answer):
    """Is differentiable"""
    cause = "The graph is cut: a value passes through `.item()`, `.detach()` or a new tensor."
    assert_gradients(answer, F.max_pool2d, torch.randn(2, 2, 4, 6), 2, cause=cause)


@side_promise
def test_good_manners(answer):
    """Keeps the dtype and the device, and leaves its argument alone"""
    images = torch.randn(1, 4, 2, 2)
    assert_arguments_unchanged(answer, images, 2)
    cause = "A new tensor is float32 unless told otherwise."
    assert_tensor(answer(images.double(), 2), cause, dtype=torch.float64)
    assert_follows_device(answer, images, 2)
