import torch
from torch import nn

from torchgrade.grader import assert_close, likely, once, side_promise, weight

from .probes import by_columns

LAYOUT = "nn.Linear keeps its weight the other way round: a row for each class."


@once
def problems():
    sizes = torch.tensor([1e-12, 1.0, 1e12])
    return [
        (torch.randn(5, 3).requires_grad_(), torch.randn(3).requires_grad_()),
        # A square weight fits either way round, so only its values show the mistake.
        # Its transpose is contiguous already, so `contiguous()` copies nothing.
        (by_columns(torch.randn(3, 3) * sizes), torch.randn(3) * sizes),
        (torch.randn(1, 1), torch.zeros(1)),
    ]


def examine(layer, given, originals):
    if not isinstance(layer, nn.Linear) or layer.bias is None:
        return None
    seen = {
        "weight": layer.weight.detach().clone(),
        "bias": layer.bias.detach().clone(),
        "sizes": (layer.in_features, layer.out_features),
        "trainable": sum(parameter.requires_grad for parameter in layer.parameters()) == 2,
    }
    for parameter in layer.parameters():
        parameter.data += 1
    separate = all(
        torch.equal(one, original) and one.requires_grad == original.requires_grad
        for one, original in zip(given, originals, strict=True)
    )
    return seen | {"separate": separate}


def convert_each(as_linear, problems):
    """All the layers are made before any is read, in case one call disturbs another's."""
    given = [[t.detach().clone().requires_grad_(t.requires_grad) for t in p] for p in problems]
    layers = [as_linear(*pair) for pair in given]
    return list(map(examine, layers, given, problems))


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
        exactly = {"rtol": 1e-6, "atol": 0}
        assert_close(
            seen["weight"], weights.T, cause, lookalikes=lookalikes, what="its weight", **exactly
        )
        assert_close(seen["bias"], bias, cause, what="its bias", **exactly)
        assert seen["sizes"] == tuple(weights.shape), "in_features or out_features is wrong."
        assert seen["trainable"], (
            "The layer's parameters are frozen or unregistered, so it cannot be trained."
        )


@side_promise
def test_own_copy(answer):
    """Changing the layer leaves the original tensors alone"""
    assert all(seen["separate"] for seen in observe(answer)), (
        "The original weight or bias changed: the layer shares its memory, and holds no copy."
    )
