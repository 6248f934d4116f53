import torch

from torchgrade.grader import (
    AnswerError,
    assert_close,
    assert_follows_device,
    assert_gradients,
    assert_tensor,
    builds_on,
    fail,
    forbid,
    is_close,
    likely,
    once,
    side_promise,
    weight,
)

from .probes import CHANGED, call_each, call_on_copies

pytestmark = forbid("softmax", "softmin", "logsumexp", "logcumsumexp", "cross_entropy")

FORMULA = "Compare your code with the formula, term by term."
KEEP_AXIS = "A row's maximum or sum has lost its axis, so it no longer lines up with its row."
ANY_RANK = "The classes are on the last axis, however many axes come before it."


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


def ordinary_call(answer):
    with likely(KEEP_AXIS, when="size"):
        return answer.shared(call_on_copies, [rows_with_ties()], answer.device)


@weight(4)
def test_ordinary_rows(answer):
    """Gives each row's log-probabilities"""
    x = rows_with_ties()
    assert_close(ordinary_call(answer)[0], exact(x), FORMULA, lookalikes=slips(x))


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


@once
def ranks():
    return [torch.randn(shape) for shape in [(6,), (1, 4), (3, 1), (3, 1, 4, 2), (2, 3, 5)]]


@once
def rows_far_apart():
    either_side = torch.tensor([0.0, 95.0, -120.0, 1e3, -1e3, 2e4, -3e4, -1e30]).unsqueeze(-1)
    # No large positive score here, so a shift that waits for one never happens.
    below_zero = -2e3 * torch.tensor([[0, 3, 1], [4, 2, 5]]).double().unsqueeze(-1)
    return 2 * torch.randn(8, 4) + either_side, ranks()[-1] + below_zero


def other_ranks(answer):
    """The results for `ranks`, then for the last of them with its rows far apart."""
    cases = [(x,) for x in (*ranks(), rows_far_apart()[1])]
    with likely(ANY_RANK):
        return answer.shared(call_each, cases, answer.device)


@weight(2)
@builds_on(test_ordinary_rows)
def test_any_rank(answer):
    """Works along the last axis of any shape"""
    for x, got in zip(ranks(), other_ranks(answer)[:-1], strict=True):
        assert_close(got, exact(x), ANY_RANK, what=f"the result for shape {tuple(x.shape)}")


@weight(3)
@builds_on(test_ordinary_rows)
def test_rows_far_apart(answer):
    """Stays right when rows have very different offsets"""
    matrix, stack = rows_far_apart()
    assert_stable(answer, matrix, answer(matrix))
    try:
        *_, ordinary, far_apart = other_ranks(answer)
    except AnswerError:
        return  # a mistake of rank is paid for once, in test_any_rank
    if is_close(ordinary, exact(ranks()[-1])):
        assert_stable(answer, stack, far_apart)


@once
def wide_rows():
    """Each row has two close leaders, so that its sum matters."""
    spreads = torch.tensor([40.0, 300.0, 5e3, 1e7, 1e30]).unsqueeze(-1)
    x = spreads * torch.linspace(-1, 0.5, 6)
    x[:, 0] = x[:, -1] - 2 * torch.rand(5)
    return x[:, torch.randperm(6)]


@weight(2)
@builds_on(test_ordinary_rows)
def test_wide_spread(answer):
    """Stays right when the scores in one row are far apart"""
    assert_stable(answer, wide_rows(), answer(wide_rows()))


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
    return ~((got - want).abs() <= 1e-5 + 1e-5 * want.abs() + rounding)


def is_right(got, x):
    return torch.is_tensor(got) and got.shape == x.shape and not wrong_entries(got, x).any()


@weight(2)
@builds_on(test_ordinary_rows)
def test_gradients(answer):
    """Gradients flow back to the scores"""
    cause = "Part of the result is cut off from autograd, or an operation has the wrong slope."
    assert_gradients(answer, exact, rows_with_ties(), cause=cause)


@builds_on(test_ordinary_rows)
def test_dtype(answer, device):
    """Keeps its input's dtype, and that dtype's precision"""
    tolerances = {torch.float16: 3e-2, torch.float32: 1e-5, torch.float64: 1e-12}
    x = torch.randn(3, 4, dtype=torch.float64)
    cases = [(x.to(dtype),) for dtype in tolerances]
    for (scores,), got in zip(cases, answer.probe(call_each, cases, device), strict=True):
        cause = "A conversion changes the dtype."
        assert_tensor(got, cause, shape=tuple(x.shape), dtype=scores.dtype)
        if not (error := (got - exact(scores)).abs().max()) <= tolerances[scores.dtype]:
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
    assert ordinary_call(answer)[1], CHANGED
