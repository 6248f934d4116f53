import torch
from torch import nn

from torchgrade.grader import (
    fail,
    likely,
    on_cpu,
    once,
    record_margin,
    side_promise,
    weight,
)

from ..special_cases import (
    is_same,
)

pytestmark = on_cpu

SIX_X = torch.arange(-1.0, 5.0)


def stand_in(x, y, bias):
    line = nn.Linear(1, 1, bias=bias)
    columns = torch.stack([x, torch.ones_like(x)] if bias else [x], 1)
    best = torch.linalg.lstsq(columns, y[:, None]).solution.flatten()
    nn.utils.vector_to_parameters(best, line.parameters())
    return line


def fit(fit_line, x, y, bias):
    line = fit_line(x, y, bias)
    if not isinstance(line, nn.Linear):
        return {"data": (x, y)}
    return {"weight": line.weight, "bias": line.bias, "data": (x, y)}


def fit_with_bias(fit_line, x, y):
    return fit(fit_line, x, y, True)


@once
def hidden_line():
    """Near the edge of the range, but inside the lines of the public check, and so no harder."""
    slope, depth = (2.7 + 0.25 * torch.rand(2)).tolist()
    return slope, -depth, slope * SIX_X - depth


def with_bias(answer):
    with likely("The layer needs a row for each example.", when="shape"):
        return answer.shared(fit_with_bias, SIX_X, hidden_line()[2])


def assert_fitted(line, name, want):
    assert "weight" in line, "The result is not an `nn.Linear`."
    assert line[name] is not None, "The layer has no bias, although `bias` was true."
    assert line[name].numel() == 1, "The layer should have one input and one output."
    got = line[name].item()
    seen = f"The {name} is {got:.3f}, and the best is {want:.3f}."
    if not abs(got) < 100:
        fail(seen, "Training diverged: the learning rate is too high.")
    record_margin(f"error in the {name}", abs(got - want), 0.02)
    if abs(got - want) > 0.02:
        fail(seen, "Training stopped too early, or it did not fit `y` to `x` point by point.")


@weight(4)
def test_with_bias(answer):
    """With a bias, finds the slope and the intercept"""
    slope, intercept, _ = hidden_line()
    assert_fitted(with_bias(answer), "weight", slope)
    assert_fitted(with_bias(answer), "bias", intercept)


@weight(3)
def test_without_bias(answer):
    """Without a bias, finds the best line through the origin"""
    y = -hidden_line()[0] * (SIX_X + 1)
    line = answer.probe(fit, SIX_X, y, False)
    assert line.get("bias") is None, "The layer has a bias, although `bias` was false."
    assert_fitted(line, "weight", (SIX_X @ y / (SIX_X @ SIX_X)).item())


@side_promise
def test_data_unchanged(answer):
    """Leaves `x` and `y` unchanged"""
    assert all(map(is_same, with_bias(answer)["data"], (SIX_X, hidden_line()[2]))), (
        "The data was changed, probably by a method that ends in an underscore."
    )
