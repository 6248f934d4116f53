from functools import partial

import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import builds_on, likely, once, side_promise, weight

from .descent import ONE_STEP, Problem
from .probes import ORDINARY
from .runs import JETS, assert_special_runs, observe, special_runs
from .tagging import FAIR, GOOD, assert_tags_jets


def build_two_layers(train_module, _):
    model = nn.Sequential(nn.Linear(5, 4), nn.Tanh(), nn.Linear(4, 3))
    return list(model.parameters()), partial(train_module, model)


def two_layers(x, w1, b1, w2, b2):
    return F.linear(F.linear(x, w1, b1).tanh(), w2, b2)


@once
def problem():
    x, y = 0.5 + 1.5 * torch.randn(150, 5), torch.randint(3, (150,))
    parameters = [torch.randn(shape) for shape in [(4, 5), (4,), (3, 4), (3,)]]
    return Problem(build_two_layers, two_layers, parameters, x, y, lr=0.4, steps=3)


def build_one_layer(train_module, starts):
    model = nn.Linear(*starts[0].T.shape)
    return list(model.parameters()), partial(train_module, model)


def build_awkward(train_module, _):
    """A frozen bias, an unused parameter, and a layer that acts differently in eval mode."""
    layer = nn.Linear(2, 3)
    layer.bias.requires_grad_(False)
    layer.unused = nn.Parameter(torch.ones(1))
    model = nn.Sequential(nn.BatchNorm1d(2, affine=False), layer)
    return list(model.parameters()), partial(train_module, model)


def awkward(x, weights, bias, _):
    return F.linear(F.batch_norm(x, None, None, training=True), weights, bias.detach())


@once
def runs():
    x, y = 3 + 2 * torch.randn(9, 2), torch.randint(3, (9,))
    parameters = [torch.randn(shape) for shape in [(3, 2), (3,), (1,)]]
    unusual = Problem(build_awkward, awkward, parameters, x, y, lr=0.4, steps=1)
    cause = "The loop unfreezes a parameter, or puts the model in eval mode."
    table = {ORDINARY: (problem(), ONE_STEP)} | special_runs(build_one_layer, F.linear, torch.t)
    return table | {"a partly frozen model": (unusual, cause)}


def small_run(answer):
    with (
        likely("The model may be any module, with any attribute names.", when="AttributeError"),
        likely("The loss is cut off from the model's parameters.", when="require grad"),
        likely("Each step needs a forward pass of its own.", when="second time"),
    ):
        return observe(answer, runs(), ORDINARY)[0]


def tagger(answer):
    weights, bias = observe(answer, runs(), JETS)[0]["parameters"]
    return weights.t(), bias


@weight(7)
def test_descent(answer):
    """Trains any given module by full-batch gradient descent"""
    problem().assert_trained(small_run(answer)["parameters"])


@weight(4)
def test_losses(answer):
    """Returns each step's loss as a plain float"""
    problem().assert_losses(small_run(answer)["losses"])


@weight(2)
@builds_on(test_descent, test_losses)
def test_any_run(answer):
    """Is the same plain loop for any model, data, rate and steps, and on every call"""
    assert_special_runs(answer, runs())


@weight(2)
def test_fair_tagger(answer):
    """An nn.Linear tags at least 80% of held-out jets correctly"""
    assert_tags_jets(*tagger(answer), FAIR)


@weight(2)
def test_good_tagger(answer):
    """An nn.Linear tags at least 92% of held-out jets correctly"""
    assert_tags_jets(*tagger(answer), GOOD)


@side_promise
def test_data_unchanged(answer):
    """Leaves the data as it was"""
    assert small_run(answer)["data_unchanged"], (
        "x or y was changed in place, and the caller still needs them."
    )
