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


@side_promise
@builds_on(test_between_points)
def test_no_background(answer):
    """Is infinite when no background passes"""
    cause = "A false positive rate of 0 is a case of its own."
    with likely(cause):
        got = answer(draw_fpr(), TPR, 0.1)
    if not isinstance(got, float | int | torch.Tensor) or got != math.inf:
        fail(f"With no background passing, the rejection was {got!r}.", cause)


@side_promise
def test_plain_number(answer):
    """Returns a Python float, and leaves its arguments alone"""
    assert_number(answer(draw_fpr(), TPR, 0.4), "A 0-d tensor is still a tensor.")
    assert_arguments_unchanged(answer, draw_fpr(), TPR, 0.4)
