import numpy as np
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
    MANY,
    SIZE_ONE,
    STRIDED,
    TINY,
    outcomes,
    table,
)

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


@weight(2)
def test_floats(answer):
    """Turns float arrays into `float32` tensors"""
    arrays = [np.random.randn(3, 1, 4), np.random.randn(5).astype("float32")]
    assert_converts(answer, arrays, "The result is no tensor, or kept NumPy's precision.")


@weight(2)
@builds_on(test_floats)
def test_integers_and_booleans(answer):
    """Turns integer and boolean arrays into `float32` tensors too"""
    counts = np.random.randint(0, 255, (2, 3))
    arrays = [counts - 100, counts.astype("uint8"), counts > 100]
    assert_converts(answer, arrays, "Only some dtypes seem to be converted.")


@side_promise
@weight(3)
def test_copies(answer):
    """Shares no memory with the array"""
    arrays = [np.random.rand(3).astype(dtype) for dtype in ("float32", "float64")]
    arrays += [np.ones(shape, "float32", order="F") for shape in ((), (2, 3), (1100,))]
    arrays.append(np.array([np.nan, np.inf]))
    for before, after in zip(arrays, answer.probe(overwrite_results, arrays), strict=True):
        assert np.array_equal(before, after, equal_nan=True), (
            f"Changing the tensor changed the `{before.dtype}` array. They share memory: a "
            "conversion that has nothing to convert makes no copy."
        )


def convert_part(to_tensor, array, part):
    return to_tensor(array[part])  # sliced here, since a view travels as a copy


@table
def special_cases():
    return {
        "A 0-d array should give a 0-d tensor.": (np.array(2.5), ...),
        "An empty array has a shape too, which a list forgets.": (np.ones((0, 3)), ...),
        SIZE_ONE: (np.random.randn(1, 2, 1, 3, 1), ...),
        STRIDED: (np.random.randn(4, 3).astype("float32").T, np.s_[:, ::2]),
        TINY: (1e-20 * np.random.randn(3), ...),
        HUGE: (np.array([2**40 + 2**20, -70_001]), ...),
        MANY: (np.random.randn(1100), ...),
        "`nan` and `inf` are values too.": (np.array([np.nan, np.inf, -np.inf, 1e30]), ...),
        "It fails on `float16`.": (np.random.randn(3).astype("float16"), ...),
        "It fails on unsigned integers.": (np.array([2**63, 1], "uint64"), ...),
    }


@builds_on(test_floats, test_integers_and_booleans)
def test_special_arrays(answer):
    """Takes any shape, layout and values"""
    for cause, (array, part), got in outcomes(answer, special_cases(), convert_part):
        assert_tensor(got, cause, dtype=torch.float32)
        assert_close(got, torch.tensor(array[part].astype(float)), cause, rtol=2e-7, atol=0)
