import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    EQUAL_SIZES,
    FLOAT64,
    HUGE,
    MANY,
    STRIDED,
    TINY,
    assert_precise,
    outcomes,
    strided,
    table,
)
from .loops import assert_no_loop

pytestmark = on_cpu


def stand_in(matrices, points):
    return torch.einsum("bed,bnd->bne", matrices, points)


def problem(b, n, e, d):
    return torch.randn(b, e, d), torch.randn(b, n, d)


@weight(3)
def test_square_matrices(answer):
    """Applies each square matrix to its own points"""
    matrices, points = problem(2, 5, 3, 3)
    want = stand_in(matrices.double(), points.double())
    with likely("The summed axis does not meet itself. (`.T` reverses every axis.)", when="size"):
        got = answer(matrices, points)
    assert_close(
        got,
        want,
        "Each point should be multiplied by the matrix of its own batch.",
        lookalikes={
            "This applies the transpose of each matrix.": points @ matrices,
            "The points came out as columns, not rows.": want.mT,
            "The first matrix is used for the whole batch.": points @ matrices[0].T,
        },
    )


@weight(2)
@builds_on(test_square_matrices)
def test_any_sizes(answer):
    """Handles matrices that are not square, and sizes of 1"""
    cause = "The code may assume square matrices, or squeeze away an axis of size 1."
    cases = [problem(*sizes) for sizes in ((3, 5, 4, 2), (1, 1, 1, 3), (2, 3, 4, 1), (2, 1, 2, 3))]
    with likely(cause):
        results = answer.each(cases)
    for (matrices, points), got in zip(cases, results, strict=True):
        assert_close(got, stand_in(matrices.double(), points.double()), cause)


@side_promise
def test_no_loop(answer):
    """Has no Python loop over the batch or the points"""
    assert_no_loop(answer, problem(2, 4, 3, 3), problem(13, 15, 3, 3))


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(answer, *problem(2, 4, 3, 3))


@table
def special_cases():
    return {
        EQUAL_SIZES: problem(3, 3, 3, 3),
        f"{EQUAL_SIZES} Here `N` equals `D`.": problem(2, 3, 4, 3),
        f"{EQUAL_SIZES} Here `N` equals `E`.": problem(2, 4, 4, 3),
        FLOAT64: [one.double() / 3 for one in problem(2, 4, 3, 2)],
        TINY: [1e-9 * one for one in problem(2, 4, 3, 2)],
        HUGE: [1e9 * one for one in problem(2, 4, 3, 2)],
        f"{MANY} Here `B` is large.": problem(300, 2, 1, 2),
        f"{MANY} Here `N` is large.": problem(1, 1100, 2, 2),
        STRIDED: (strided(2, 3, 4), strided(2, 5, 4)),
    }


@builds_on(test_square_matrices, test_any_sizes)
def test_special_inputs(answer):
    """Handles equal and large sizes, any values and `float64`"""
    for cause, (matrices, points), got in outcomes(answer, special_cases()):
        assert_precise(got, points.double() @ matrices.double().mT, points.dtype, cause)
