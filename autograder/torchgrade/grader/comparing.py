"""Compares what came back with what was promised, and words the difference."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch

from torchgrade.grader.failures import fail
from torchgrade.sandbox.replies import Opaque

RTOL, ATOL = 1e-4, 1e-5
RESULT = "the result"
NO_RETURN = "Is a `return` missing?"


def is_close(got: Any, want: Any, *, rtol: float = RTOL, atol: Any = ATOL) -> bool:
    return _is_same_kind(got, want) and _matches(got, want, rtol, atol)


def assert_close(
    got: Any,
    want: Any,
    cause: str,
    *,
    lookalikes: Mapping[str, Any] | None = None,
    what: str = RESULT,
    rtol: float = RTOL,
    atol: Any = ATOL,
) -> None:
    __tracebackhide__ = True
    if is_close(got, want, rtol=rtol, atol=atol):
        return
    for mistake, value in (lookalikes or {}).items() if _is_numeric(got) else ():
        if _matches(got, value() if callable(value) else value, rtol, atol):
            cause = mistake
            break
    if not _is_same_kind(got, want):
        _fail_on_kind(got, _kind(want), cause, what)
    got, want = _as_double(got), _as_double(want)
    _assert_shape(got, want.shape, cause, what)
    excess = ((got - want).abs() - atol - rtol * want.abs()).nan_to_num(nan=torch.inf)
    worst = excess.masked_fill(_agrees(got, want, rtol, atol), -torch.inf).argmax()
    index = tuple(map(int, np.unravel_index(int(worst), got.shape)))
    place = f" at index {list(index)}" if index else ""
    seen, right = _told_apart(float(got[index]), float(want[index]))
    fail(f"The value of {what}{place} is {seen}, where {right} is right.", cause)


def assert_tensor(
    got: Any,
    cause: str,
    *,
    shape: Sequence[int] | None = None,
    dtype: torch.dtype | None = None,
    what: str = RESULT,
) -> None:
    __tracebackhide__ = True
    if not isinstance(got, torch.Tensor):
        _fail_on_kind(got, "a tensor", cause, what)
    if shape is not None:
        _assert_shape(got, shape, cause, what)
    if dtype is not None and got.dtype != dtype:
        fail(f"The dtype of {what} is {got.dtype}, not {dtype}.", cause)


def assert_number(got: Any, cause: str, *, what: str = RESULT) -> None:
    __tracebackhide__ = True
    if not _is_number(got) or isinstance(got, bool):
        _fail_on_kind(got, "a plain number", cause, what)


def _told_apart(got: float, want: float) -> tuple[str, str]:
    digits = next((n for n in range(5, 17) if f"{got:.{n - 1}g}" != f"{want:.{n - 1}g}"), 17)
    return f"{got:.{digits}g}", f"{want:.{digits}g}"


def _assert_shape(got: torch.Tensor, shape: Sequence[int], cause: str, what: str) -> None:
    __tracebackhide__ = True
    if tuple(got.shape) != tuple(shape):
        fail(f"The shape of {what} is {tuple(got.shape)}, not {tuple(shape)}.", cause)


def _fail_on_kind(got: Any, wanted: str, cause: str, what: str) -> None:
    __tracebackhide__ = True
    returned_nothing = got is None and what == RESULT
    fail(
        f"For {what}, your code gives {_kind(got)}, not {wanted}.",
        NO_RETURN if returned_nothing else cause,
    )


def _matches(got: Any, want: Any, rtol: float, atol: Any) -> bool:
    got, want = _as_double(got), _as_double(want)
    return got.shape == want.shape and bool(_agrees(got, want, rtol, atol).all())


def _agrees(got: torch.Tensor, want: torch.Tensor, rtol: float, atol: Any) -> torch.Tensor:
    near = want.isfinite() & ((got - want).abs() <= atol + rtol * want.abs())
    return near | (got == want) | (got.isnan() & want.isnan())


def _is_same_kind(got: Any, want: Any) -> bool:
    for kind in (torch.Tensor, np.ndarray):
        if isinstance(want, kind):
            return isinstance(got, kind)
    if not _is_number(want):
        raise TypeError(f"The expected value is {_kind(want)}: give a tensor, array or number.")
    return _is_number(got) or (isinstance(got, torch.Tensor) and got.ndim == 0)


def _is_number(value: Any) -> bool:
    fits_a_float = not isinstance(value, int) or value.bit_length() < 1000
    return isinstance(value, numbers.Real | np.bool_) and fits_a_float


def _is_numeric(value: Any) -> bool:
    return _is_number(value) or isinstance(value, torch.Tensor | np.ndarray)


def _as_double(value: Any) -> torch.Tensor:
    if isinstance(value, torch.Tensor):
        return value.detach().double()
    return torch.from_numpy(np.array(value, dtype=np.float64))


def _kind(value: Any) -> str:
    if isinstance(value, torch.Tensor):
        return f"a tensor of shape {tuple(value.shape)}"
    if isinstance(value, np.ndarray):
        return "a NumPy array"
    if _is_number(value) and not isinstance(value, bool):
        return "a number"
    name = value.type_name if isinstance(value, Opaque) else type(value).__name__
    return "None" if value is None else f"an object of type {name}"
