import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_tensor,
    builds_on,
    likely,
    side_promise,
    weight,
)


def stand_in(x):
    return F.pad(x, (0, 1), value=1)


def device_of_result(append_ones):
    return append_ones(torch.empty(4, 3, device="meta")).device.type


@weight(3)
def test_last_column(answer):
    """Adds a last column of ones"""
    for shape in (5, 3), (1, 1):
        x = torch.randn(shape)
        with likely("The ones may have the wrong shape, or be joined along the wrong axis."):
            got = answer(x)
        assert_close(
            got,
            stand_in(x),
            "The result should be `x` with exactly one more column, which holds ones.",
            lookalikes={
                "The ones come first, not last.": F.pad(x, (1, 0), value=1),
                "This adds a row, not a column.": F.pad(x, (0, 0, 0, 1), value=1),
            },
        )


@side_promise
def test_keeps_dtype(answer):
    """Keeps the dtype of `x`"""
    cause = "The ones have a dtype of their own, and joining them converted everything."
    for dtype in torch.uint8, torch.float16, torch.float64:
        assert_tensor(answer(torch.zeros(2, 3, dtype=dtype)), cause, dtype=dtype)


@side_promise
@weight(2)
@builds_on(test_last_column)
def test_keeps_device(answer):
    """Works on the device of `x`"""
    cause = "Part of the work is done on the CPU, or on a fixed device, and not where `x` is."
    with likely(cause):
        place = answer.probe(device_of_result)
    assert place == "meta", cause


@side_promise
def test_argument_unchanged(answer):
    """Leaves `x` unchanged"""
    assert_arguments_unchanged(answer, torch.randn(4, 3))
