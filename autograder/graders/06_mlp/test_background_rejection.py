import math

import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_number,
    builds_on,
    fail,
    likely,
    on_cpu,
    side_promise,
    weight,
)

pytestmark = on_cpu

# Sixteenths are exact in float32, so "at least" has one meaning.
TPR = torch.tensor([0, 2, 5, 8, 8, 8, 13, 16, 16]) / 16


def draw_fpr():
    """No background passes the first cut, and more passes each later one."""
    steps = 0.5 + torch.rand(len(TPR) - 2)
    return torch.cat([torch.zeros(2), steps.cumsum(0) / steps.sum()])


def assert_rejection(answer, efficiency, point, cause):
    fpr = draw_fpr()
    lookalikes = {"That is the false positive rate itself.": fpr[point].item()}
    got = answer(fpr, TPR, efficiency)
    assert_close(got, 1 / fpr[point].item(), cause, lookalikes=lookalikes, what="the rejection")


@weight(3)
def test_between_points(answer):
    """Uses the first point that reaches the efficiency"""
    cause = "The point must reach the efficiency: the nearest may not, and none is interpolated."
    for efficiency, point in ((0.15, 2), (0.55, 6), (0.8, 6)):
        assert_rejection(answer, efficiency, point, cause)


@weight(2)
@builds_on(test_between_points)
def test_on_a_point(answer):
    """Takes the tightest cut that gives exactly the efficiency"""
    cause = "Reaching the efficiency exactly is enough, and the first such point counts."
    for efficiency, point in ((0.5, 3), (5 / 16, 2), (1.0, 7)):
        assert_rejection(answer, efficiency, point, cause)


@builds_on(test_between_points, test_on_a_point)
def test_fine_differences(answer):
    """Is exact for near misses, tiny rates, and short and long curves"""
    cause = "A TPR just below the efficiency does not reach it."
    assert_rejection(answer, 0.5 + 1e-6, 6, cause)
    line = torch.arange(4097) / 4096
    cases = {
        "A tiny FPR is not 0, and needs no epsilon or cap.": (
            [0, 3e-8, 1],
            [0, 0.75, 1],
            0.5,
            1 / 3e-8,
        ),
        "A tiny efficiency is not 0.": ([0, 0.3, 1], [0, 0.75, 1], 1e-9, 1 / 0.3),
        "The last point may be the first to reach the efficiency.": ([0.0, 1], [0.0, 1], 0.5, 1.0),
        "Every point of a long curve counts.": (line**2, line, 3001 / 4096, (4096 / 3001) ** 2),
    }
    for cause, (fpr, tpr, efficiency, want) in cases.items():
        with likely(cause):
            got = answer(torch.as_tensor(fpr), torch.as_tensor(tpr), efficiency)
        assert_close(got, want, cause, what="the rejection")


@side_promise
@builds_on(test_between_points)
def test_no_background(answer):
    """Is infinite when no background passes"""
    cause = "A false positive rate of 0 is a case of its own."
    with likely(cause):
        got = answer(draw_fpr(), TPR, 0.1)
    # A tensor is blamed here only if the ordinary case does not give one too.
    kinds = (float, type(answer(draw_fpr(), TPR, 0.4)))
    if not isinstance(got, kinds) or got != math.inf:
        fail(f"With no background passing, the rejection was {got!r}.", cause)


@side_promise
def test_plain_number(answer):
    """Returns a Python float, and leaves its arguments alone"""
    for got in answer.each([(draw_fpr(), TPR, 0.4), (draw_fpr().double(), TPR.double(), 1.0)]):
        assert_number(got, "A 0-d tensor is still a tensor.")
        assert isinstance(got, float), f"The rejection is a {type(got).__name__}, not a float."
    assert_arguments_unchanged(answer, draw_fpr(), TPR, 0.4)
