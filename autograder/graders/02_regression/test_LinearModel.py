import torch
from torch import nn

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    fail,
    is_close,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    EQUAL_SIZES,
    HUGE,
    MANY,
    SIZE_ONE,
    STRIDED,
    TINY,
    assert_precise,
    is_same,
    outcomes,
    strided,
    table,
)

pytestmark = on_cpu


def stand_in(n_features):
    return nn.Linear(n_features, 1)


def survey(LinearModel, n_features):
    model = LinearModel(n_features)
    return {
        "count": sum(param.numel() for param in model.parameters()),
        "has_linear": any(isinstance(module, nn.Linear) for module in model.modules()),
    }


def run_with(LinearModel, values, x):
    """Set the parameters to `values`; call the model at 0, along each axis, and on `x`."""
    n_features = x.shape[1]
    model = LinearModel(n_features)
    model(x.clone())  # nothing may be remembered from an earlier call
    params = list(model.parameters())
    with torch.no_grad():
        for param, part in zip(params, values.split([p.numel() for p in params]), strict=True):
            param.copy_(part.view_as(param))
        for param in LinearModel(n_features).parameters():
            param.zero_()  # another model must not disturb this one
    outputs = [model(one) for one in (torch.zeros(1, n_features), torch.eye(n_features), x)]
    if outputs[-1].requires_grad:
        outputs[-1].sum().backward()
    return {"outputs": outputs, "grads": [param.grad for param in params], "x": x}


def assert_own_parameters(answer, n_features):
    with likely("`nn.Module` was not set up first.", when="__init__"):
        found = answer.probe(survey, n_features)
    assert not found["has_linear"], "It uses `nn.Linear` in place of parameters of its own."
    if found["count"] != n_features + 1:
        fail(
            f"`LinearModel({n_features})` has {found['count']} numbers in its parameters.",
            "There should be one for each column, and one more. Only an `nn.Parameter` that is "
            "stored on `self` is registered: not one in a list, nor a tensor computed from one.",
        )


def run(answer, rows, n_features):
    assert_own_parameters(answer, n_features)
    values, x = torch.randn(n_features + 1), 5 * torch.randn(rows, n_features)
    with likely("The slopes do not line up with the columns of `x`.", when="size"):
        return values, x, answer.probe(run_with, values, x)


def assert_formula(values, x, result):
    for output, rows in zip(result["outputs"], (1, x.shape[1], len(x)), strict=True):
        assert_tensor(output, "Each row of `x` should give a row with one number.", shape=(rows, 1))
    at_zero, along_axes, got = (output.detach().double() for output in result["outputs"])
    slopes = along_axes - at_zero
    assert is_close(torch.cat([slopes, at_zero]).flatten().sort().values, values.sort().values), (
        "Its slopes and intercept are not the values of its parameters. Is each parameter used "
        "once, as in the formula, with nothing applied afterwards?"
    )
    cause = "The output is not a linear function of its own row of `x`."
    assert_close(got, x.double() @ slopes + at_zero, cause, atol=1e-4)


@weight(5)
def test_several_columns(answer):
    """Computes the formula with its own registered parameters"""
    assert_formula(*run(answer, 9, 4))


@weight(2)
def test_one_column(answer):
    """Handles a single input column"""
    assert_formula(*run(answer, 9, 1))


@side_promise
@weight(2)
def test_trainable(answer):
    """Lets a gradient reach every parameter, and leaves `x` unchanged"""
    _, x, result = run(answer, 5, 3)
    assert all(grad is not None and grad.all() for grad in result["grads"]), (
        "A parameter gets no gradient. It is unused, frozen or cut off from autograd."
    )
    got = torch.cat([grad.flatten() for grad in result["grads"]]).sort().values
    want = torch.cat([x.sum(0), torch.tensor([len(x)])]).sort().values
    assert is_close(got, want, atol=1e-4), "The gradients do not follow the formula."
    assert is_same(result["x"], x), "Calling the model changed `x`, by an in-place operation."


@table
def special_cases():
    def case(rows, n_features, value, scale=1.0):
        return value, scale * torch.randn(rows, n_features)

    return {
        "Slopes and intercept may be negative, and large.": case(3, 2, -1e4),
        "Slopes and intercept may be positive, and large.": case(3, 2, 1e4),
        EQUAL_SIZES: case(3, 3, 0.7),
        SIZE_ONE: case(1, 1, 0.7),
        TINY: case(3, 2, 1e-9),
        HUGE: case(3, 2, 0.7, scale=1e9),
        MANY: case(300, 2, 0.7),
        f"{MANY} Here there are many columns.": case(2, 70, 0.7),
        STRIDED: (1.0, strided(5, 3)),
    }


def evaluate_with(LinearModel, value, x):
    model = LinearModel(x.shape[1]).eval()
    with torch.no_grad():
        for param in model.parameters():
            param.fill_(value)
        return model(x)


@builds_on(test_several_columns, test_one_column)
def test_special_inputs(answer):
    """Follows the formula for any sizes and values"""
    assert_own_parameters(answer, 2)
    for cause, (value, x), got in outcomes(answer, special_cases(), evaluate_with):
        want = value * (x.double().sum(1, keepdim=True) + 1)
        assert_precise(got, want, x.dtype, cause)
