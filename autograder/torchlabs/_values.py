"""Compare and describe the values that checks handle."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

LONGEST_TEXT = 600
LARGEST_INPUT = 48  # elements


def difference(got: Any, want: Any, rtol: float, atol: float) -> str | None:
    """None if they agree. Else what differs, or "" where the two values say it themselves."""
    if _is_array(want):
        return _array_difference(got, want, rtol, atol)
    if isinstance(want, Mapping):
        if not isinstance(got, Mapping) or got.keys() != want.keys():
            return ""
        return difference([got[key] for key in want], list(want.values()), rtol, atol)
    if isinstance(want, tuple | list):
        if not isinstance(got, tuple | list) or len(got) != len(want):
            return ""
        problems = (difference(*pair, rtol, atol) for pair in zip(got, want, strict=True))
        return next((problem for problem in problems if problem is not None), None)
    if _is_array(got):
        return "" if got.ndim else difference(got.item(), want, rtol, atol)
    if isinstance(want, Real) and isinstance(got, Real):
        return None if _numbers_agree(got, want, rtol, atol) else ""
    return None if got == want else ""


def describe(value: Any) -> str:
    import torch

    if isinstance(value, torch.Tensor):
        value = value.detach()  # a grad_fn would look like a difference
    return shorten(f"{value:.6g}" if _is_long_float(value) else repr(value))


def shorten(text: str) -> str:
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + " ..."


def is_small_input(value: Any) -> bool:
    if _is_array(value):
        return math.prod(value.shape) <= LARGEST_INPUT
    if isinstance(value, tuple | list):
        return len(value) <= LARGEST_INPUT and all(map(is_small_input, value))
    return isinstance(value, Real | str)


def _is_array(value: Any) -> bool:
    import numpy as np
    import torch

    return isinstance(value, torch.Tensor | np.ndarray)


def _is_long_float(value: Any) -> bool:
    return isinstance(value, float) and len(str(value)) > 8


def _numbers_agree(got: Any, want: Any, rtol: float, atol: float) -> bool:
    if isinstance(want, Integral):
        rtol = 0  # a count of 57,102 is not close to 57,100
    return got == want or (math.isfinite(want) and abs(got - want) <= atol + rtol * abs(want))


def _array_difference(got: Any, want: Any, rtol: float, atol: float) -> str | None:
    import numpy as np
    import torch

    kind = torch.Tensor if isinstance(want, torch.Tensor) else np.ndarray
    if not isinstance(got, kind):
        return f"The result should be of type `{kind.__name__}`, not `{type(got).__name__}`."
    if got.shape != want.shape:
        return f"The shape should be `{tuple(want.shape)}`, not `{tuple(got.shape)}`."
    got_values, want_values = np.array(got.tolist()), np.array(want.tolist())
    if want_values.dtype.kind != "f":
        rtol = 0
    return None if np.allclose(got_values, want_values, rtol, atol, equal_nan=True) else ""
