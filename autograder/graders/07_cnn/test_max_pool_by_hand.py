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


def assert_pools(answer, cause, *cases):
    with likely(cause):
        results = answer.each(cases)
    for got, case in zip(results, cases, strict=True):
        assert_pooled(got, *case, cause)


def assert_pooled(got, images, size, cause):
    assert_close(
        got,
        F.max_pool2d(images, size),
        cause,
        rtol=8 * torch.finfo(images.dtype).eps,
        atol=0,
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
    assert_pools(answer, cause, (torch.randn(2, 3, 8, 10) - 1, 2))


@weight(2)
@builds_on(test_blocks)
def test_other_sizes(answer):
    """Works for any block size"""
    cause = "Both the block and the step between blocks follow `size`."
    assert_pools(
        answer,
        cause,
        (torch.randn(1, 2, 6, 9), 3),
        (torch.randn(2, 1, 2, 3), 1),
        (torch.randn(1, 1, 12, 12), 12),
    )


@weight(2)
@builds_on(test_blocks)
def test_ragged_edges(answer):
    """Drops the rows and columns that fill no block"""
    cause = "What is left over at the bottom and on the right is dropped."
    shapes = (2, 3, 8, 10), (1, 1, 7, 6), (1, 1, 6, 8), (1, 2, 3, 5)
    assert_pools(answer, cause, *((torch.randn(shape), 3) for shape in shapes))


@builds_on(test_blocks)
def test_unusual_inputs(answer):
    """Works for ties, extreme values, any memory layout, and in float64"""
    images = torch.randn(2, 2, 4, 6)
    cases = {
        "A block's largest value may occur twice.": images.sign(),
        "A block's largest value may be 0.": images.clamp(max=0),
        "The maximum starts from a fixed number.": images.abs() * -1e36,
        "Huge values are not capped.": images * 1e36,
        "Tiny values are not rounded away.": images * 1e-30,
        "A transposed tensor is not contiguous.": images.mT,
        "Every image and channel counts, however many.": torch.randn(70, 5, 2, 2),
        "A float32 step loses the digits of float64.": 1 + images.double() * 1e-10,
    }
    with likely("The images may hold ties, and be float64 or transposed."):
        results = answer.each((case, 2) for case in cases.values())
    for got, (cause, case) in zip(results, cases.items(), strict=True):
        assert_pooled(got, case, 2, cause)
        assert_tensor(got, "A new tensor is float32 unless told otherwise.", dtype=case.dtype)


@builds_on(test_blocks, test_ragged_edges)
def test_gradients(answer):
    """Is differentiable"""
    cause = "The graph is cut: a value passes through `.item()`, `.detach()` or a new tensor."
    images = torch.randn(2, 2, 5, 6)
    images[0, 0] -= images[0, 0, :2, :2].max()  # one block's maximum is exactly 0
    assert_gradients(answer, F.max_pool2d, images, 2, cause=cause)


@side_promise
def test_good_manners(answer):
    """Keeps the device, and leaves its argument alone"""
    images = torch.randn(1, 4, 2, 2)
    assert_arguments_unchanged(answer, images, 2)
    assert_follows_device(answer, images, 2)
