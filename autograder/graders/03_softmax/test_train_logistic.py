import torch

from torchgrade.grader import builds_on, likely, once, side_promise, weight

from .descent import ONE_STEP, Problem
from .probes import ORDINARY
from .runs import JETS, assert_special_runs, observe, special_runs
from .tagging import FAIR, GOOD, assert_tags_jets


def raw_tensors(train_logistic, starts):
    parameters = [start.clone().requires_grad_() for start in starts]
    return parameters, lambda x, y, lr, steps: train_logistic(x, y, *parameters, lr, steps)


def scores(x, weights, bias):
    return x @ weights + bias


@once
def problem():
    # More rows than a usual minibatch, and features that are not standardised.
    x, y = 0.5 + 1.5 * torch.randn(150, 5), torch.randint(3, (150,))
    parameters = [torch.randn(5, 3), torch.randn(3)]
    return Problem(raw_tensors, scores, parameters, x, y, lr=0.3, steps=3)


@once
def runs():
    return {ORDINARY: (problem(), ONE_STEP)} | special_runs(raw_tensors, scores, torch.clone)


def small_run(answer):
    with (
        likely("The loss is cut off from the weight and the bias.", when="require grad"),
        likely("Each step needs a forward pass of its own.", when="second time"),
    ):
        return observe(answer, runs(), ORDINARY)[0]


def tagger(answer):
    return observe(answer, runs(), JETS)[0]["parameters"]


@weight(7)
def test_descent(answer):
    """Trains the given weight and bias by full-batch gradient descent"""
    problem().assert_trained(small_run(answer)["parameters"])


@weight(4)
def test_losses(answer):
    """Returns each step's loss as a plain float"""
    problem().assert_losses(small_run(answer)["losses"])


@weight(2)
@builds_on(test_descent, test_losses)
def test_any_run(answer):
    """Is the same plain loop for any data, rate and steps, and on every call"""
    assert_special_runs(answer, runs())


@weight(2)
def test_fair_tagger(answer):
    """Tags at least 80% of held-out jets correctly"""
    assert_tags_jets(*tagger(answer), FAIR)


@weight(2)
def test_good_tagger(answer):
    """Tags at least 92% of held-out jets correctly"""
    assert_tags_jets(*tagger(answer), GOOD)


@side_promise
def test_data_unchanged(answer):
    """Leaves the data as it was"""
    assert small_run(answer)["data_unchanged"], (
        "x or y was changed in place, and the caller still needs them."
    )
