import torch
from torch import nn

from torchgrade.grader import assert_close, assert_tensor, builds_on, fail, is_close, once, weight

SIZES = [1, 300, 300, 1500]
LAST_BIAS = -2  # some scores must be negative for a stray ReLU to show
HUGE = 4096


def stand_in():
    layers = [nn.Linear(5, 300), nn.ReLU(), nn.Linear(300, 1), nn.Sigmoid()]
    return nn.Sequential(*layers, nn.Flatten(0))


@once
def inputs():
    # Rows of several sizes, so that a clipped or squashed activation shows.
    return torch.randn(7, 5) * torch.tensor([0.5, 1, 1, 1, 2, 4, 8]).unsqueeze(1)


def run_with_random_weights(classifier_class, x, device):
    model, x = classifier_class().to(device), x.to(device)
    model(x)  # lazy layers take their shapes here
    parameters = sorted(model.parameters(), key=torch.numel)
    with torch.no_grad():
        for parameter in parameters:
            parameter.normal_(std=0.04 if parameter.numel() == 300 else 0.5)
            if parameter.numel() == 1:
                parameter.fill_(LAST_BIAS)
    output = model(x)
    if output.requires_grad:
        output.sum().backward()
    reached = [one.grad is not None and bool(one.grad.any()) for one in parameters]
    return {"parameters": parameters, "output": output, "reached": reached}


def run_one_sample(classifier_class, device):
    return classifier_class().to(device)(torch.ones(1, 5, device=device))


def run_at_extremes(classifier_class, x, device):
    """Outputs that the layers alone fix, given those on `x`, and what a second model shares."""
    model, other, x = classifier_class().to(device), classifier_class().to(device), x.to(device)
    with torch.no_grad():
        usual, _ = model(x), other(x)
        last_bias, *vectors, _ = sorted(model.parameters(), key=torch.numel)
        same = {"eval": model.eval()(x), "square": model(x.repeat(43, 1)[:300])[: len(x)]}
        for vector in vectors:
            vector.normal_(std=0.04)
        before = model(x)
        # ReLU commutes with scaling, so the inputs' growth can be undone in the last layer.
        scaled = []
        for hidden_bias, last_weight in (vectors, vectors[::-1]):
            hidden_bias *= HUGE
            last_weight /= HUGE
            scaled.append(model(x * HUGE))
            hidden_bias /= HUGE
            last_weight *= HUGE
        ends = []
        for score in (-120, 120):
            last_bias.fill_(score)
            ends.append(model(x[:1]).item())
    shared = {*map(id, model.parameters())} & {*map(id, other.parameters())}
    return {
        "usual": usual,
        **same,
        "before": before,
        "scaled": scaled,
        "ends": ends,
        "shared": bool(shared),
    }


def run(answer):
    return answer.shared(run_with_random_weights, inputs(), answer.device)


def parameters_of(result):
    parameters = [one.detach().double() for one in result["parameters"]]
    shapes = [tuple(one.shape) for one in parameters]
    if [one.numel() for one in parameters] != SIZES or shapes[-1] not in [(300, 5), (5, 300)]:
        fail(
            f"The module's parameters have the shapes {shapes}.",
            "A layer has the wrong size, lacks its bias, or is not registered with the module.",
        )
    return parameters


@weight(2)
def test_parameters(answer):
    """Has the 2,101 parameters of a 5-300-1 network, all trainable"""
    result = run(answer)
    parameters_of(result)
    assert all(result["reached"]), "Some parameter gets no gradient, so it could never learn."


@weight(4)
def test_probabilities(answer):
    """Computes linear, ReLU, linear, sigmoid"""
    result = run(answer)
    last_bias, one, other, matrix = parameters_of(result)
    got = result["output"].detach().flatten()
    product = inputs().double() @ (matrix if len(matrix) == 5 else matrix.T)
    # Either of the two vectors of 300 may be the hidden bias.
    readings = [(product + a.flatten(), b.flatten()) for a, b in [(one, other), (other, one)]]

    def outputs(activation, ending):
        return [ending(activation(h) @ w + last_bias.flatten()) for h, w in readings]

    def nearest(activation, ending):
        candidates = outputs(activation, ending)
        return next((want for want in candidates if is_close(got, want)), candidates[0])

    assert_close(
        got,
        nearest(torch.relu, torch.sigmoid),
        "Compare `forward` with the diagram, layer by layer.",
        what="the output",
        lookalikes={
            "These are raw scores, not probabilities.": lambda: nearest(torch.relu, torch.clone),
            "With no activation between them, two linear layers act as one.": lambda: nearest(
                torch.clone, torch.sigmoid
            ),
            "The score goes through a ReLU too, so no probability is below 0.5.": lambda: nearest(
                torch.relu, lambda scores: scores.relu().sigmoid()
            ),
        },
    )


@weight(2)
def test_shape(answer):
    """Gives one probability a sample, in a batch of one too"""
    cause = "The output should have the labels' shape, with no axis left over."
    assert_tensor(run(answer)["output"], cause, shape=(7,), what="the output")
    cause = "The batch axis is lost when it has length 1."
    assert_tensor(answer.probe(run_one_sample, answer.device), cause, shape=(1,), what="the output")


@builds_on(test_parameters, test_probabilities, test_shape)
def test_nothing_more(answer):
    """Has just these layers, of its own, for any input and in either mode"""
    result = answer.probe(run_at_extremes, inputs(), answer.device)
    assert not result["shared"], "Two models share their layers. Where are the layers made?"
    cause = "These layers act alike in either mode, and on each sample whatever the batch."
    for name in ("eval", "square"):
        assert_close(result[name], result["usual"], cause, what="the output")
    assert any(is_close(one, result["before"], atol=1e-4) for one in result["scaled"]), (
        "Large inputs or activations are clipped or squashed on the way."
    )
    low, high = result["ends"]
    assert low < 5e-7 and high > 1 - 5e-7, (
        "Extreme scores should give probabilities of 0 and 1. Is there a clamp, or an overflow?"
    )
