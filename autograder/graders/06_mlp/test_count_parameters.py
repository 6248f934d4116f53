import random
from numbers import Integral

import torch
from torch import nn

from torchgrade.grader import assert_close, builds_on, side_promise, weight


def stand_in(model):
    trainable = [p for p in model.parameters() if p.requires_grad]
    return len(nn.utils.parameters_to_vector(trainable)) if trainable else 0


def count_each(count_parameters, models):
    return [count_parameters(model) for model in models]


def count_and_look(count_parameters, model):
    """The count, and whether the model came through it unchanged."""

    def state():
        tensors = [(p.tolist(), p.requires_grad, p.grad is None) for p in model.parameters()]
        return tensors, [module.training for module in model.modules()]

    model[0].weight.grad = torch.ones_like(model[0].weight)
    before = state()
    return count_parameters(model), state() == before


def count_oddities(count_parameters):
    model = nn.Module()
    model.gain = nn.Parameter(torch.tensor(0.0))
    model.twins = nn.ParameterList(torch.zeros(3, dtype=torch.float16) for _ in range(2))
    model.unregistered = torch.ones(5, requires_grad=True)
    with torch.no_grad():
        counts = [count_parameters(model.eval())]
    counts.append(count_parameters(model.requires_grad_(False)))
    model.huge = nn.Parameter(torch.empty(4097, 4097))  # never written to, so it takes no memory
    return [*counts, count_parameters(model)]


def assert_counts(answer, models, cause, lookalikes=None):
    for model, got in zip(models, answer.probe(count_each, models), strict=True):
        assert_close(got, stand_in(model), cause, lookalikes=lookalikes, rtol=0, what="the count")


def widths():
    return random.sample(range(3, 30), 3)


@weight(3)
def test_layers(answer):
    """Counts the weights and biases of any model, however nested"""
    a, b, c = widths()
    stack = nn.Sequential(nn.Linear(a, b), nn.ReLU(), nn.Linear(b, c))
    lookalikes = {
        "That is the number of tensors, not of the numbers in them.": 4,
        "The biases are left out.": a * b + b * c,
    }
    assert_counts(answer, [stack], "Every element of every parameter counts.", lookalikes)
    nested = nn.Sequential(nn.Conv2d(a, b, 3), nn.Sequential(nn.Linear(b, c, bias=False), stack))
    cause = "Parameters can have any shape, and belong to any module at any depth."
    assert_counts(answer, [nested, nn.Linear(a, c), nn.ReLU()], cause)


@weight(2)
@builds_on(test_layers)
def test_frozen(answer):
    """Leaves out frozen parameters and buffers"""
    a, b, c = widths()
    model = nn.Sequential(nn.Linear(a, b), nn.Linear(b, c))
    model[0].weight.requires_grad_(False)
    assert_counts(answer, [model], "A frozen parameter is not trained.")
    assert_counts(answer, [nn.BatchNorm1d(a)], "A buffer is saved with the model but not trained.")


@builds_on(test_layers)
def test_shared(answer):
    """Counts a shared parameter once"""
    width = widths()[0]
    first, second = nn.Linear(width, width), nn.Linear(width, width)
    second.weight = first.weight
    cause = "A parameter that is used in two places is counted twice."
    assert_counts(answer, [nn.Sequential(first, second, first)], cause)


@builds_on(test_layers, test_frozen)
def test_oddities(answer):
    """Counts parameters of any shape, value, dtype and size, as they are at the time"""
    wanted = {
        "A parameter counts whatever its values, dtype and number of axes, in either mode.": 7,
        "Once all is frozen, nothing is left to train.": 0,
        "float32 cannot hold a large count exactly.": 4097**2,
    }
    for got, (cause, want) in zip(answer.probe(count_oddities), wanted.items(), strict=True):
        assert_close(got, want, cause, rtol=0, what="the count")


@side_promise
def test_int(answer):
    """Returns an integer, and leaves the model alone"""
    model = nn.Sequential(nn.Linear(2, 3), nn.Dropout().eval())
    model.gain = nn.Parameter(torch.tensor(0.5))
    model[0].bias.requires_grad_(False)
    count, unchanged = answer.probe(count_and_look, model)
    assert isinstance(count, Integral), f"The count is a {type(count).__name__}, not an int."
    assert unchanged, "Counting changed the model's mode, values, gradients or what is frozen."
