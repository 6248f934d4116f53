import torch

from torchgrade.grader import (
    assert_close,
    assert_follows_device,
    assert_gradients,
    assert_tensor,
    builds_on,
    fail,
    forbid,
    likely,
    once,
    side_promise,
    weight,
)

from .probes import ORDINARY, assert_unchanged, by_columns, result_for, results

pytestmark = forbid("softmax", "softmin", "logsumexp", "logcumsumexp", "cross_entropy")

FORMULA = "Compare your code with the formula, term by term."
KEEP_AXIS = "A row's maximum or sum has lost its axis, so it no longer lines up with its row."
ANY_RANK = "The classes are on the last axis, however many axes come before it."
LAYOUT = "The code assumes a contiguous input, as `view` does."
NOT_A_TENSOR = "The work has left torch: a NumPy array or a list has no device and no gradients."
PRECISION = {torch.float16: 3e-2, torch.bfloat16: 0.2, torch.float32: 1e-5, torch.float64: 1e-12}


def stand_in(x):
    return torch.log_softmax(x, -1)


def exact(x):
    return x.double().log_softmax(-1)


@once
def rows_with_ties():
    x = 2 * torch.randn(5, 7)
    x[1] = 0.5
    x[3, [2, 5]] = x[3].max() + 1
    return x


@once
def shapes():
    sizes = [(6,), (1,), (1, 4), (3, 1), (2, 1030), (3, 1, 4, 2, 2), (3, 3, 3)]
    table = {f"shape {size}": (torch.randn(size), ANY_RANK) for size in sizes}
    return table | {"a transposed input": (by_columns(torch.randn(2, 3, 5)), LAYOUT)}


@once
def dtypes():
    x = torch.randn(3, 4, dtype=torch.float64)
    # Only float64 can tell whether terms as small as these are in the sum.
    with_small_terms = x - torch.tensor([0, 0, 12, 22])
    return {str(dtype): x.to(dtype) for dtype in PRECISION} | {"torch.float64": with_small_terms}


def rows_at(*offsets, dtype=torch.float32):
    return torch.rand(len(offsets), 8, dtype=dtype) + torch.tensor(offsets, dtype=dtype)[:, None]


@once
def rows_far_apart():
    """Each of the later ones slips past some shift that waits for scores to look extreme."""
    return {
        "either side": rows_at(0, 95, -120, 1e3, -1e3, 2e4, -3e4, -1e30, 3e38, -3e38),
        "one low row among many": rows_at(*[0] * 11, -110),
        "only the sum overflows": rows_at(87),
        "float16": rows_at(10, -25, dtype=torch.float16),
        "float64": rows_at(0, 800, 1e300, -1e300, dtype=torch.float64),
        "stacked": rows_at(0, -6e3, -2e3, -8e3, -4e3, -1e4, dtype=torch.float64).view(2, 3, 8),
    }


@once
def wide_rows():
    """Each row has two close leaders, so that its sum matters."""
    spreads = torch.tensor([8.0, 40.0, 300.0, 5e3, 1e7, 1e38]).unsqueeze(-1)
    x = spreads * torch.linspace(-1, 0.5, 6)
    x[:, 0] = x[:, -1] - 2 * torch.rand(6)
    return x[:, torch.randperm(6)]


@once
def cases():
    inputs = {ORDINARY: rows_with_ties(), "wide": wide_rows(), **dtypes(), **rows_far_apart()}
    inputs |= {name: x for name, (x, _) in shapes().items()}
    return {name: (x,) for name, x in inputs.items()}


@weight(4)
def test_ordinary_rows(answer):
    """Gives each row's log-probabilities"""
    x = rows_with_ties()
    with likely(KEEP_AXIS, when="size"):
        got = result_for(answer, cases(), ORDINARY)
    assert_tensor(got, NOT_A_TENSOR)
    assert_close(got, exact(x), FORMULA, lookalikes=slips(x))


def slips(x):
    def top():
        return x.amax(-1, keepdim=True)

    return {
        "These are probabilities, not their logarithms.": lambda: x.softmax(-1),
        "The sign is flipped: a log-probability is never positive.": lambda: -exact(x),
        "The sum runs down the batch, not along each row.": lambda: x.log_softmax(0),
        "One sum covers the whole tensor, but each row needs its own.": lambda: (
            x - x.logsumexp((0, 1))
        ),
        "One sum covers the whole tensor, though each row has its own shift.": lambda: (
            (x - top()).flatten().log_softmax(0).view_as(x)
        ),
        "The shift is taken off in one term of the formula only.": lambda: exact(x) + top(),
        "The shift is taken off the scores, but not inside the sum.": lambda: exact(x) - top(),
    }


@weight(2)
@builds_on(test_ordinary_rows)
def test_any_rank(answer):
    """Works along the last axis of any shape"""
    for name, (x, cause) in shapes().items():
        with likely(cause):
            got = result_for(answer, cases(), name)
        assert_close(got, exact(x), cause, what=f"the result for {name}")


@weight(3)
@builds_on(test_ordinary_rows)
def test_rows_far_apart(answer):
    """Stays right when rows have very different offsets"""
    # A mistake of rank or dtype is paid for once, in its own check.
    needs = {"stacked": "shape (3, 3, 3)", "float16": "torch.float16", "float64": "torch.float64"}
    for name, x in rows_far_apart().items():
        if name not in needs or gets_right(answer, needs[name]):
            assert_stable(answer, x, result_for(answer, cases(), name))


@weight(2)
@builds_on(test_ordinary_rows)
def test_wide_spread(answer):
    """Stays right when the scores in one row are far apart"""
    assert_stable(answer, wide_rows(), result_for(answer, cases(), "wide"))


def gets_right(answer, name):
    return is_right(results(answer, cases()).get(name), *cases()[name])


def assert_stable(answer, x, got):
    assert_tensor(got, FORMULA, shape=tuple(x.shape))
    if not (wrong := wrong_entries(got, x)).any():
        return
    *row, column = wrong.nonzero()[0].tolist()
    scores, result = x[tuple(row)], got[tuple(row)]
    fail(
        f"In a row whose scores run from {scores.min():.6g} to {scores.max():.6g}, an entry is "
        f"{result[column]:.6g} and should be {exact(scores)[column]:.6g}.",
        why_unstable(answer, scores, result),
    )


def why_unstable(answer, scores, result):
    alone = scores.unsqueeze(0)
    if is_right(answer(alone), alone):
        return (
            "That row is right on its own and wrong beside the others, so they seem to share "
            "one shift: each row needs its own maximum."
        )
    if result.isfinite().all():
        return "An added epsilon or a clip keeps the result finite, but changes it."
    if result[scores.argmax()].isfinite():
        return "A tiny probability was rounded to 0 before its logarithm was taken."
    return "exp overflowed, or gave 0 for the whole row: its largest input is far from 0."


def wrong_entries(got, x):
    want = exact(x)
    # Adding the shift back on rounds at the size of the row's maximum, which is no mistake.
    rounding = 4 * torch.finfo(x.dtype).eps * x.amax(-1, keepdim=True).abs()
    tolerance = max(PRECISION[x.dtype], PRECISION[torch.float32])
    return ~((got - want).abs() <= tolerance * (1 + want.abs()) + rounding)


def is_right(got, x):
    return torch.is_tensor(got) and got.shape == x.shape and not wrong_entries(got, x).any()


@weight(2)
@builds_on(test_ordinary_rows)
def test_gradients(answer):
    """Gradients flow back to the scores"""
    cause = "Part of the result is cut off from autograd, or an operation has the wrong slope."
    x = rows_with_ties()
    if gets_right(answer, "wide"):
        x = torch.cat([x, torch.tensor([[-3e3, -200, -30, -1, 0, -0.5, -700]])])
    assert_gradients(answer, exact, x, cause=cause)
    if gets_right(answer, "shape (3, 1)"):
        assert_gradients(answer, exact, torch.randn(3, 1), cause=cause)


@builds_on(test_ordinary_rows)
def test_dtype(answer):
    """Keeps its input's dtype, and that dtype's precision"""
    for name, scores in dtypes().items():
        with likely("An operation, or a constant, does not suit every float dtype."):
            got = result_for(answer, cases(), name)
        cause = "A conversion changes the dtype."
        assert_tensor(got, cause, shape=tuple(scores.shape), dtype=scores.dtype)
        if not (error := (got - exact(scores)).abs().max()) <= PRECISION[scores.dtype]:
            fail(
                f"In {scores.dtype}, the result is off by {error:.1e}: too much for rounding.",
                "An epsilon, or a step in a narrower dtype, is costing digits.",
            )


@side_promise
def test_device(answer):
    """The result is on its input's device"""
    assert_follows_device(answer, torch.randn(2, 3))


@side_promise
def test_input_unchanged(answer):
    """Leaves its input as it was"""
    assert_unchanged(answer, cases())
