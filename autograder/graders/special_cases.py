"""Tables of special inputs, keyed by the likely cause of failing on each, in one round trip."""

import pickle
from functools import cached_property, wraps

import torch

from torchgrade.grader import AnswerError, assert_close, assert_tensor, likely, once
from torchgrade.sandbox.requests import encode

FLOAT64 = "`float64` input should stay `float64` throughout: is something converted to `float32`?"
TINY = "It fails on tiny values. Is something rounded, or is a small constant added or compared?"
HUGE = "It fails on large values. Is something clipped, or held in a narrower dtype?"
ZEROS = "It fails on values that repeat or are exactly 0, which count like any others."
MANY = "It fails on a long axis. Is there a limit, or is a last piece left out?"
STRIDED = "It fails on a slice or a transpose, whose elements are not side by side in memory."
EQUAL_SIZES = "It fails when sizes are equal. An axis is known by its place, not by its size."
SIZE_ONE = "An axis of size 1 may have been squeezed away, or treated differently."

PRECISION = {torch.float32: 2e-5, torch.float64: 1e-12}


class Table(dict):
    @cached_property
    def packed(self):
        return encode(list(self.values()))


def table(function):
    """Like `once`, for a function that gives cases: they are also pickled only once a class."""
    return once(wraps(function)(lambda: Table(function())))


def call(function, *args):
    return function(*args)


def run_each(function, probe, packed):
    return [probe(function, *args) for args in pickle.loads(packed)]


def outcomes(answer, cases, probe=call):
    """`(cause, arguments, result)` for each case. No two cases may share a tensor."""
    cases = cases if isinstance(cases, Table) else Table(cases)
    try:
        results = answer.probe(run_each, probe, cases.packed)
    except AnswerError:
        for cause, args in cases.items():  # one at a time, to find the one that raised
            with likely(cause):
                answer.probe(probe, *args)
        raise
    return zip(cases, cases.values(), results, strict=True)


def assert_precise(got, want, dtype, cause, *, scale=None, what="the result"):
    """`got` has that dtype, and its precision at `scale`: by default, that of the largest value."""
    exact = want.numpy(force=True)
    scale = float(abs(exact).max() if scale is None else scale)
    fits = isinstance(got, torch.Tensor) and got.dtype == dtype and got.shape == want.shape
    if fits and abs(got.numpy(force=True) - exact).max() <= PRECISION[dtype] * scale:
        return  # NumPy says so several times faster than the assertions, which word a failure
    assert_close(got, want, cause, what=what, rtol=0, atol=PRECISION[dtype] * scale)
    assert_tensor(got, cause, dtype=dtype, what=what)


def assert_identical(got, want, cause):
    assert_tensor(got, cause, shape=want.shape, dtype=want.dtype)
    if not torch.equal(got, want):
        assert_close(got, want, cause, rtol=0, atol=0)
        # Only integers that are too long for `float64` differ without that noticing.
        assert want.is_floating_point(), f"A large integer lost its last digits. {cause}"


def is_same(got, want):
    return isinstance(got, torch.Tensor) and torch.equal(got, want)


def strided(*shape):
    """Normal draws, laid out as the transpose of a slice."""
    return torch.randn(*shape[::-1], 2)[..., 0].permute(*reversed(range(len(shape))))
