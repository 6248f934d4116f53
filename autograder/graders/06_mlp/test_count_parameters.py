import random

from torch import nn

from torchgrade.grader import assert_close, builds_on, side_promise, weight


def stand_in(model):
    trainable = [p for p in model.parameters() if p.requires_grad]
    return len(nn.utils.parameters_to_vector(trainable)) if trainable else 0


def count_each(count_parameters, models):
    return [count_parameters(model) for model in models]


def count_and_look(count_parameters, model):
    count = count_parameters(model)
    return type(count).__name__, [p.requires_grad for p in model.parameters()]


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


@side_promise
def test_int(answer):
    """Returns an int, and leaves the model alone"""
    model = nn.Linear(2, 3)
    model.bias.requires_grad_(False)
    kind, trainable = answer.probe(count_and_look, model)
    assert kind in ("int", "int64"), f"The count is a {kind}, not an int."
    assert trainable == [True, False], "Counting changed which parameters are trainable."
