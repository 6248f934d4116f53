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

from ..special_cases import (
    MANY,
    SIZE_ONE,
    STRIDED,
    outcomes,
    strided,
    table,
)

pytestmark = [on_cpu, forbid("cross_entropy")]


def stand_in(probs, targets):
    return F.binary_cross_entropy(probs, targets)


def problem(n):
    return 0.1 + 0.8 * torch.rand(n), (torch.randperm(n) % 2).float()


def loss_of_each(binary_cross_entropy, pairs):
    return [binary_cross_entropy(*torch.tensor(pair).view(2, 1)) for pair in pairs]


@weight(5)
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
        if not (loss.abs() < 2.5e-6 if p == y else loss > 13.7):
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


def loss_and_gradient(binary_cross_entropy, probs, targets):
    loss = binary_cross_entropy(probs.requires_grad_().clone(), targets)
    return loss, torch.autograd.grad(loss, probs)[0]


@table
def special_cases():
    near_ends = torch.tensor([6e-6, 1 - 6e-6])
    return {
        SIZE_ONE: (torch.tensor([0.3]), torch.ones(1)),
        "Every label may be 0.": (torch.tensor([0.2, 0.5, 0.7]), torch.zeros(3)),
        "Every label may be 1.": (torch.tensor([0.2, 0.5, 0.7]), torch.ones(3)),
        "The guard changes probabilities far from 0 and 1.": (near_ends, torch.tensor([1.0, 0])),
        "A small loss is rounded away.": (torch.tensor([2e-4, 1 - 2e-4]), torch.tensor([0.0, 1])),
        MANY: problem(1100),
        STRIDED: (strided(4).sigmoid_().clamp_(0.1, 0.9), torch.tensor([1.0, 0, 0, 0])),
    }


@builds_on(test_formula, test_certain_predictions, test_gradient)
def test_special_batches(answer):
    """Is right for any batch, and near 0 and 1"""
    for cause, (probs, targets), (loss, grad) in outcomes(
        answer, special_cases(), loss_and_gradient
    ):
        p = probs.double()
        chosen = torch.where(targets == 1, p, 1 - p)
        slack = 2.5e-6 / chosen  # what a guard of 1e-6 and rounding can change
        assert_close(loss, -chosen.log().mean(), cause, rtol=1e-5, atol=slack.mean())
        assert_tensor(loss, "The loss should have the dtype of `probs`.", dtype=torch.float32)
        want = (1 - 2 * targets) / chosen / len(p)
        assert_close(grad, want, cause, what="`probs.grad`", rtol=2e-3, atol=slack * want.abs())
    probs, targets = torch.tensor([[0.0, 0, 1, 0.5], [1, 0, 1, 0]])
    whole, worst = answer.each([(probs, targets), (probs[:1], targets[:1])])
    cause = "Points at exactly 0 or 1 count in the mean like any others."
    assert_close(whole, (worst + math.log(2)) / 4, cause)
