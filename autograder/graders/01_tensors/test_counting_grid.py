import torch

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    HUGE,
    assert_identical,
)

pytestmark = on_cpu


def stand_in(rows, cols):
    return torch.linspace(0, rows * cols - 1, rows * cols).round().view(rows, cols)


@weight(5)
def test_counts_along_rows(answer):
    """Counts from 0 along each row in turn"""
    rows, cols = torch.randint(2, 6, ()).item(), torch.randint(6, 12, ()).item()
    shapes = (rows, cols), (cols, 1), (1, rows), (rows, rows), (1, 1)
    for shape, got in zip(shapes, answer.each(shapes), strict=True):
        count = torch.arange(shape[0] * shape[1], dtype=torch.float64)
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
@weight(2)
@builds_on(test_counts_along_rows)
def test_dtype(answer):
    """Is `float32`"""
    cause = "Whole numbers give `int64` by default, and NumPy's floats give `float64`."
    for got in answer.each([(2, 3), (1, 1)]):
        assert_tensor(got, cause, dtype=torch.float32)


def large_and_second_grid(counting_grid):
    counting_grid(2, 3).detach().fill_(-1)
    return counting_grid(257, 259)[::16], counting_grid(2, 3)


@builds_on(test_counts_along_rows, test_dtype)
def test_large_and_new(answer):
    """Counts exactly on a large grid, and makes a new tensor at each call"""
    large, second = answer.probe(large_and_second_grid)
    assert_identical(large, torch.arange(257.0 * 259).view(257, 259)[::16], HUGE)
    assert_identical(second, stand_in(2, 3), "Changing one grid changed the next: it is reused.")
