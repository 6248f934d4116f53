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

from .loops import assert_no_loop

pytestmark = [on_cpu, forbid("cdist", "pairwise_distance")]


def stand_in(a, b):
    return torch.cdist(a, b, compute_mode="donot_use_mm_for_euclid_dist").square()


def distances(a, b, p=2):
    return torch.cdist(a.double(), b.double(), p=p)


@weight(3)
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
    for n, m, d in (1, 4, 2), (3, 1, 1), (4, 4, 4):
        a, b = torch.randn(n, d), torch.randn(m, d)
        assert_close(answer(a, b), distances(a, b) ** 2, cause)


@side_promise
def test_no_loop(answer):
    """Has no Python loop over the points"""
    assert_no_loop(answer, torch.randn(5, 3).split([2, 3]), torch.randn(27, 3).split([13, 14]))


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(answer, torch.randn(4, 3), torch.randn(2, 3))
