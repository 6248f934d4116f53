import torch
from torch import nn

from torchgrade.grader import (
    assert_close,
    assert_number,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    HUGE,
    MANY,
    TINY,
    ZEROS,
    assert_precise,
    is_same,
    outcomes,
    table,
)
from .descent import flat_weights

pytestmark = on_cpu


def stand_in(model, n_features):
    origin = torch.zeros(1, n_features)
    return torch.autograd.functional.jacobian(model, origin).flatten(), model(origin).item()


def read(coefficients, model, n_features):
    return {
        "result": coefficients(model, n_features),
        "weights": flat_weights(model),
        "recording": torch.is_grad_enabled(),
        "trainable": all(param.requires_grad for param in model.parameters()),
    }


def two_layers(n_features):
    """A linear model, none of whose parameters is a slope or the intercept."""
    model = nn.Sequential(nn.Linear(n_features, 3), nn.Linear(3, 1))
    for param in model.parameters():
        nn.init.uniform_(param, 0.5, 1.5)
    nn.init.uniform_(model[0].weight, -1, 1)
    return model


def pair_from(answer, model, n_features):
    with likely("The model's insides are not known: it can only be called.", when="Attribute"):
        result = answer.probe(read, model, n_features)["result"]
    assert isinstance(result, tuple | list) and len(result) == 2, (
        "The result should be the pair `(slopes, intercept)`."
    )
    return result


def assert_reads(answer, n_features, cause):
    model = two_layers(n_features)
    slopes, intercept = stand_in(model, n_features)
    got_slopes, got_intercept = pair_from(answer, model, n_features)
    lookalikes = {
        "Each slope still has the intercept in it.": slopes + intercept,
        "The slopes form a column, with an axis too many.": slopes[:, None],
    }
    assert_close(got_slopes, slopes, cause, what="`slopes`", lookalikes=lookalikes, atol=1e-4)
    cause = "The intercept is what remains when no slope contributes."
    assert_close(got_intercept, intercept, cause, what="`intercept`")


@weight(5)
def test_any_linear_model(answer):
    """Finds the coefficients by calling the model"""
    assert_reads(answer, 5, "Each slope is the change in the output when one input rises by 1.")


@builds_on(test_any_linear_model)
def test_one_feature(answer):
    """Gives shape `(1,)` for a single column"""
    assert_reads(answer, 1, "Check the slope, and that its one axis is not squeezed away.")


@side_promise
@weight(2)
def test_plain_values(answer):
    """Returns values that are free of autograd's record"""
    slopes, intercept = pair_from(answer, two_layers(2), 2)
    assert not slopes.requires_grad, "The slopes are still tied to autograd's record."
    assert_number(intercept, "The intercept is still inside a tensor.", what="`intercept`")
    assert type(intercept) is float, "The intercept is a NumPy number, not a Python float."


@side_promise
def test_model_unchanged(answer):
    """Leaves the model as it was"""
    model = two_layers(2)
    after = answer.probe(read, model, 2)
    assert is_same(after["weights"], flat_weights(model)), "The model's weights changed."
    assert after["recording"], "Autograd's recording was switched off, and left off."
    assert after["trainable"], "The model's parameters were frozen, so it can no longer be trained."


class Disguised(nn.Module):
    """Has no parameters, and a `weight` and a `bias` that are twice its coefficients."""

    def __init__(self, slopes, intercept):
        super().__init__()
        self.weight, self.bias = 2 * slopes[None], torch.tensor([2.0 * intercept])

    def forward(self, x):
        return nn.functional.linear(x, self.weight, self.bias) / 2


@table
def special_cases():
    lines = {
        "The model's insides are not known: it can only be called.": (torch.randn(3), -1.234567),
        ZEROS: (torch.tensor([0.0, 2, 2, 0]), 0),
        TINY: (1e-9 * torch.randn(3), 1e-9),
        HUGE: (1e9 * torch.randn(3), -1e9),
        MANY: (torch.randn(130), 0.5),
    }
    return {cause: (Disguised(*line), len(line[0])) for cause, line in lines.items()}


@builds_on(test_any_linear_model, test_one_feature, test_plain_values)
def test_special_models(answer):
    """Reads coefficients of any size, from any module"""
    for cause, (model, _), (slopes, intercept) in outcomes(answer, special_cases()):
        scale = max(model.weight.abs().max(), model.bias.abs().max()) / 4
        want = model.weight[0] / 2
        assert_precise(slopes, want, torch.float32, cause, scale=scale, what="`slopes`")
        want = model.bias.item() / 2
        assert_close(intercept, want, cause, what="`intercept`", rtol=0, atol=2e-5 * scale)
