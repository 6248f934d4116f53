import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import likely, once, side_promise, weight

from .descent import Problem
from .tagging import FAIR, GOOD, assert_tags_jets


def two_layers(x, w1, b1, w2, b2):
    return F.linear(F.linear(x, w1, b1).tanh(), w2, b2)


@once
def problem():
    x, y = 0.5 + 1.5 * torch.randn(150, 5), torch.randint(3, (150,))
    parameters = [torch.randn(shape) for shape in [(4, 5), (4,), (3, 4), (3,)]]
    return Problem(two_layers, parameters, x, y, lr=0.4, steps=3)


def train(train_module, parameters, x, y, lr, steps):
    model = nn.Sequential(nn.Linear(5, 4), nn.Tanh(), nn.Linear(4, 3))
    for parameter, start in zip(model.parameters(), parameters, strict=True):
        parameter.data = start
    before = x.clone(), y.clone()
    losses = train_module(model, x, y, lr, steps)
    return [p.data for p in model.parameters()], losses, all(map(torch.equal, (x, y), before))


def small_run(answer):
    with (
        likely("The model may be any module, with any attribute names.", when="AttributeError"),
        likely("The loss is cut off from the model's parameters.", when="require grad"),
        likely("Each step needs a forward pass of its own.", when="second time"),
    ):
        return answer.shared(train, *problem().arguments)


def train_tagger(train_module, x, y, lr, steps):
    model = nn.Linear(x.shape[1], 2)
    for parameter in model.parameters():
        nn.init.zeros_(parameter)
    train_module(model, x, y, lr, steps)
    return model.weight.data.T, model.bias.data


@weight(7)
def test_descent(answer):
    """Trains any given module by full-batch gradient descent"""
    problem().assert_trained(small_run(answer)[0])


@weight(4)
def test_losses(answer):
    """Returns each step's loss as a plain float"""
    problem().assert_losses(small_run(answer)[1])


@weight(2)
def test_fair_tagger(answer):
    """An nn.Linear tags at least 80% of held-out jets correctly"""
    assert_tags_jets(answer, train_tagger, FAIR)


@weight(2)
def test_good_tagger(answer):
    """An nn.Linear tags at least 92% of held-out jets correctly"""
    assert_tags_jets(answer, train_tagger, GOOD)


@side_promise
def test_data_unchanged(answer):
    """Leaves the data as it was"""
    assert small_run(answer)[2], "x or y was changed in place, and the caller still needs them."
