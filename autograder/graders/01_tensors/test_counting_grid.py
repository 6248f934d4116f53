import torch

from torchgrade.grader import assert_close, assert_tensor, builds_on, on_cpu, side_promise, weight

pytestmark = on_cpu


def stand_in(rows, cols):
    return torch.linspace(0, rows * cols - 1, rows * cols).round().view(rows, cols)


@weight(3)
def test_counts_along_rows(answer):
    """Counts from 0 along each row in turn"""
    rows, cols = torch.randint(2, 6, ()).item(), torch.randint(6, 12, ()).item()
    for shape in (rows, cols), (cols, 1), (1, rows):
        count = torch.arange(shape[0] * shape[1], dtype=torch.float64)
        got = answer(*shape)
        assert_tensor(got, "Lists and NumPy arrays are not tensors.")
        assert_tensor(got, "The sizes may be swapped, or an axis is missing.", shape=shape)
        assert_close(
            got.double(),
            count.view(shape),
            "Each element should be one more than the one before it.",
            lookalikes={
                "The count starts at 1.": count.view(shape) + 1,
                "The count runs down the columns.": count.view(shape[::-1]).T,
            },
        )


@side_promise
@builds_on(test_counts_along_rows)
def test_dtype(answer):
    """Is `float32`"""
    cause = "Whole numbers give `int64` by default, and NumPy's floats give `float64`."
    assert_tensor(answer(2, 3), cause, dtype=torch.float32)
