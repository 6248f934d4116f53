import torch
from torch import nn

from torchgrade.grader import assert_close, likely, once, side_promise, weight

LAYOUT = "nn.Linear keeps its weight the other way round: a row for each class."


@once
def problems():
    # A square weight fits either way round, so only its values show the mistake.
    return [(torch.randn(inputs, 3), torch.randn(3)) for inputs in (5, 3)]


def convert(as_linear, weights, bias):
    originals = weights.clone().requires_grad_(), bias.clone().requires_grad_()
    layer = as_linear(*originals)
    if not isinstance(layer, nn.Linear) or layer.bias is None:
        return None
    seen = {
        "weight": layer.weight.detach().clone(),
        "bias": layer.bias.detach().clone(),
        "sizes": (layer.in_features, layer.out_features),
        "trainable": layer.weight.requires_grad and layer.bias.requires_grad,
    }
    for parameter in layer.parameters():
        parameter.data += 1
    return seen | {"separate": all(map(torch.equal, originals, (weights, bias)))}


def convert_each(as_linear, problems):
    return [convert(as_linear, *problem) for problem in problems]


def observe(answer):
    with (
        likely(LAYOUT, when="size"),
        likely("Autograd is recording the copy itself.", when="leaf"),
    ):
        layers = answer.shared(convert_each, problems())
    assert None not in layers, "The result is not an nn.Linear with a bias."
    return layers


@weight(3)
def test_same_scores(answer):
    """Gives a trainable nn.Linear that computes x @ weight + bias"""
    for (weights, bias), seen in zip(problems(), observe(answer), strict=True):
        lookalikes = {
            LAYOUT: weights,
            "Reshaping keeps the order of the entries; it does not swap the axes.": (
                weights.reshape(weights.T.shape)
            ),
        }
        cause = "The layer does not hold the given values."
        assert_close(seen["weight"], weights.T, cause, lookalikes=lookalikes, what="its weight")
        assert_close(seen["bias"], bias, cause, what="its bias")
        assert seen["sizes"] == tuple(weights.shape), "in_features or out_features is wrong."
        assert seen["trainable"], "The layer's parameters are frozen, so it cannot be trained."


@side_promise
def test_own_copy(answer):
    """Changing the layer leaves the original tensors alone"""
    assert all(seen["separate"] for seen in observe(answer)), (
        "The original weight or bias changed: the layer shares its memory, and holds no copy."
    )
