import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    builds_on,
    forbid,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    FLOAT64,
    HUGE,
    MANY,
    STRIDED,
    TINY,
    ZEROS,
    assert_precise,
    outcomes,
    strided,
    table,
)
from .loops import assert_no_loop

pytestmark = [on_cpu, forbid("cdist", "pairwise_distance")]


def stand_in(a, b):
    return torch.cdist(a, b, compute_mode="donot_use_mm_for_euclid_dist").square()


def points(n, m, d, scale=1.0, dtype=torch.float32):
    return scale * torch.randn(n, d, dtype=dtype), scale * torch.randn(m, d, dtype=dtype)


def distances(a, b, p=2):
    return torch.cdist(a.double(), b.double(), p=p)


@weight(4)
def test_every_pair(answer):
    """Gives the squared distance of every pair"""
    a, b = torch.randn(5, 3), torch.randn(7, 3)
    with likely("The shapes do not line up for every pair of rows.", when="size"):
        got = answer(a, b)
    assert_close(
        got,
        distances(a, b) ** 2,
        "Compare your code with the formula: subtract, square, then sum over the coordinates.",
        lookalikes={
            "These are the distances, not their squares.": distances(a, b),
            "The result is transposed: its rows belong to `b`.": distances(b, a) ** 2,
            "The coordinates are averaged, not summed.": distances(a, b) ** 2 / 3,
            "The differences are summed before they are squared.": (a[:, None] - b).sum(2) ** 2,
        },
    )


@builds_on(test_every_pair)
def test_special_sizes(answer):
    """Handles sizes that are equal, or 1"""
    cause = "An axis of size 1 may have been squeezed away, or equal sizes treated differently."
    cases = [points(*sizes) for sizes in ((1, 4, 2), (3, 1, 1), (4, 4, 4), (1, 1, 3))]
    for (a, b), got in zip(cases, answer.each(cases), strict=True):
        assert_close(got, distances(a, b) ** 2, cause)


@side_promise
def test_no_loop(answer):
    """Has no Python loop over the points"""
    assert_no_loop(answer, torch.randn(5, 3).split([2, 3]), torch.randn(27, 3).split([13, 14]))


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(answer, torch.randn(4, 3), torch.randn(2, 3))


@table
def special_cases():
    return {
        FLOAT64: points(3, 4, 2, dtype=torch.float64),
        TINY: points(3, 4, 2, scale=1e-9),
        HUGE: points(3, 4, 2, scale=1e9),
        ZEROS: (torch.tensor([[0.0, 0], [1, 2], [1, 2]]), torch.tensor([[0.0, 0], [1, 2], [0, 3]])),
        f"{MANY} Here `a` is long.": points(1100, 2, 2),
        f"{MANY} Here `b` is long.": points(2, 1100, 2),
        f"{MANY} Here `D` is large.": points(2, 3, 300),
        STRIDED: (strided(4, 3), strided(5, 3)),
    }


@builds_on(test_every_pair, test_special_sizes)
def test_special_points(answer):
    """Handles any values, many points and `float64`"""
    for cause, (a, b), got in outcomes(answer, special_cases()):
        want = (a.double()[:, None] - b).square().sum(-1)
        # Expanding the square is allowed, and rounds at the size of the points themselves.
        scale = torch.cat([a, b]).square().sum(1).max()
        assert_precise(got, want, a.dtype, cause, scale=scale)
