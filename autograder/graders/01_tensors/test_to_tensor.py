import numpy as np
import torch

from torchgrade.grader import assert_close, assert_tensor, builds_on, on_cpu, side_promise, weight

pytestmark = on_cpu


def stand_in(array):
    return torch.asarray(array, dtype=torch.float32, copy=True)


def convert_each(to_tensor, arrays):
    return [to_tensor(array) for array in arrays]


def overwrite_results(to_tensor, arrays):
    for array in arrays:
        to_tensor(array).detach().fill_(-7)
    return arrays


def assert_converts(answer, arrays, cause):
    for array, got in zip(arrays, answer.probe(convert_each, arrays), strict=True):
        what = f"the result for a `{array.dtype}` array"
        assert_tensor(got, cause, dtype=torch.float32, what=what)
        want = torch.tensor(array, dtype=torch.float64)
        assert_close(got, want, "The shape or the values changed on the way.", what=what)


def test_floats(answer):
    """Turns float arrays into `float32` tensors"""
    arrays = [np.random.randn(3, 1, 4), np.random.randn(5).astype("float32")]
    assert_converts(answer, arrays, "The result is no tensor, or kept NumPy's precision.")


@builds_on(test_floats)
def test_integers_and_booleans(answer):
    """Turns integer and boolean arrays into `float32` tensors too"""
    counts = np.random.randint(0, 255, (2, 3))
    arrays = [counts - 100, counts.astype("uint8"), counts > 100]
    assert_converts(answer, arrays, "Only some dtypes seem to be converted.")


@side_promise
@weight(2)
def test_copies(answer):
    """Shares no memory with the array"""
    arrays = [np.random.rand(3).astype(dtype) for dtype in ("float32", "float64")]
    for before, after in zip(arrays, answer.probe(overwrite_results, arrays), strict=True):
        assert np.array_equal(before, after), (
            f"Changing the tensor changed the `{before.dtype}` array. They share memory: a "
            "conversion that has nothing to convert makes no copy."
        )
