import math

import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_tensor,
    builds_on,
    fail,
    forbid,
    likely,
    on_cpu,
    side_promise,
    weight,
)

pytestmark = [on_cpu, forbid("cross_entropy")]


def stand_in(probs, targets):
    return F.binary_cross_entropy(probs, targets)


def problem(n):
    return 0.1 + 0.8 * torch.rand(n), (torch.randperm(n) % 2).float()


def loss_of_each(binary_cross_entropy, pairs):
    return [binary_cross_entropy(*torch.tensor(pair).view(2, 1)) for pair in pairs]


@weight(4)
def test_formula(answer):
    """Gives the mean cross-entropy"""
    probs, targets = problem(7)
    want = stand_in(probs.double(), targets.double())
    got = answer(probs, targets)
    assert_tensor(got, "The loss should be one number, still held in a tensor.", shape=())
    assert_close(
        got,
        want,
        "Compare your code with the formula, term by term. Is your guard too large?",
        lookalikes={
            "The sign is wrong: a loss is never negative.": -want,
            "This is the sum over the points, not their mean.": 7 * want,
            "The two labels have changed places.": stand_in(probs, 1 - targets),
            "Points with label 0 are not charged.": -(targets * probs.log()).mean(),
            "The inputs are probabilities already.": stand_in(probs.sigmoid(), targets),
            "The logarithm should be the natural one.": want / math.log(2),
        },
    )


@weight(2)
@builds_on(test_formula)
def test_certain_predictions(answer):
    """Stays finite at probabilities of exactly 0 and 1"""
    pairs = [(0.0, 0.0), (1.0, 1.0), (0.0, 1.0), (1.0, 0.0)]
    for (p, y), loss in zip(pairs, answer.probe(loss_of_each, pairs), strict=True):
        assert_tensor(loss, "One point should give a 0-d tensor too.", shape=())
        seen = f"For p = {p:g} and y = {y:g} the loss is {loss.item():.3g}."
        if not loss.isfinite():
            fail(seen, "A logarithm met 0: its guard is missing, or too small for `float32`.")
        if not (loss.abs() < 1e-4 if p == y else loss > 13.7):
            fail(seen, "The guard is too large, or it hides the cost of being sure and wrong.")


@weight(2)
@builds_on(test_formula)
def test_gradient(answer):
    """Can be differentiated with respect to `probs`"""
    probs, targets = problem(5)
    cause = "The loss has been cut off from `probs`, or does not follow the formula."
    with likely(cause):
        got = answer.probe(gradient, probs, targets)
    p = probs.double()
    assert_close(got, (p - targets) / (p * (1 - p)) / 5, cause, what="`probs.grad`")


def gradient(binary_cross_entropy, probs, targets):
    leaf = probs.requires_grad_()
    binary_cross_entropy(leaf.clone(), targets).backward()
    return leaf.grad


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(answer, torch.tensor([0.0, 0.3, 1]), torch.tensor([0.0, 1, 1]))
