import torch
from torch import nn

from torchgrade.grader import (
    assert_close,
    fail,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

from .network import network

pytestmark = on_cpu


def stand_in():
    return network()


def addresses(model):
    return {param.data_ptr() for param in model.parameters()}


def survey(make_network):
    first, second = make_network(), make_network()
    for one in first, second:
        one(torch.zeros(2, 1))  # lazy layers take their shapes here
    return {
        "is_sequential": isinstance(first, nn.Sequential),
        "shapes": [tuple(param.shape) for param in first.parameters()],
        "trainable": all(param.requires_grad for param in first.parameters()),
        "shared": bool(addresses(first) & addresses(second)),
        "alike": any(
            torch.equal(one, other)
            for one, other in zip(first.parameters(), second.parameters(), strict=True)
            if one.ndim == 2
        ),
    }


def outputs_with(make_network, weights, x):
    model = make_network().train()
    with torch.no_grad():
        model(x)
        nn.utils.vector_to_parameters(weights, model.parameters())
        return model(x)


@once
def example():
    """A network with inputs on which its outputs reach far to both sides of zero."""
    model, x = network().requires_grad_(False), torch.linspace(-20, 20, 9)[:, None]
    spread, middle = torch.std_mean(model(x))
    model[-1].bias -= middle
    for param in model[-1].parameters():
        param *= 3 / spread
    x = torch.cat([x, torch.tensor([[-1e5], [1e5]])])  # where any cap on a value would show
    return model, nn.utils.parameters_to_vector(model.parameters()), x, model(x)


def found(answer):
    with likely("A layer's input width is not the output width before it.", when="shapes"):
        return answer.shared(survey)


def assert_layers(answer):
    assert found(answer)["is_sequential"], "The result is not an `nn.Sequential`."
    shapes = found(answer)["shapes"]
    if shapes != [tuple(param.shape) for param in example()[0].parameters()]:
        fail(
            f"Its parameters have the shapes {shapes}.",
            "A layer or a bias is missing or extra, or a width differs from the diagram.",
        )


@weight(2)
def test_layers(answer):
    """Is an `nn.Sequential` with the diagram's linear layers"""
    assert_layers(answer)


@weight(3)
def test_activations(answer):
    """Has a ReLU after each hidden layer, and nowhere else"""
    assert_layers(answer)
    model, weights, x, want = example()
    assert_close(
        answer.probe(outputs_with, weights, x),
        want,
        "A ReLU is missing or out of place, or there is another kind of layer.",
        lookalikes={
            "A ReLU follows the last layer, so it can never predict below 0.": want.relu(),
            "With no ReLUs, the whole network is one straight line.": lambda: model[::2](x),
        },
        atol=1e-3 * (1 + x.abs() / 20),
    )


@side_promise
def test_fresh_parameters(answer):
    """Makes new, trainable parameters at each call"""
    assert not found(answer)["shared"], "Two networks share a layer that was made only once."
    assert not found(answer)["alike"], "Two networks start with the same weights, not random ones."
    assert found(answer)["trainable"], "A parameter does not require gradients."
