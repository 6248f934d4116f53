import math

import numpy as np
import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    fail,
    on_cpu,
    once,
    record_margin,
    side_promise,
    weight,
)

from ..special_cases import (
    is_same,
)
from .descent import flat_weights
from .network import network

pytestmark = on_cpu


@once
def problem():
    """The lab's curve, mirrored and in secret units, and the best line's error on unseen points."""
    unit, offset = 100 * (1 + torch.rand(())), 1e6 * (1 + torch.rand(()))
    x = torch.cat([torch.linspace(-5, 5, 100), 10 * torch.rand(500) - 5])[:, None]
    y = offset + unit * (x**7 / 100 - x**4 - 2 * x**2 + 4 * x + 1 + 10 * torch.randn_like(x))
    (train_x, valid_x), (train_y, valid_y) = x.split([100, 500]), y.split([100, 500])
    slope, intercept = np.polyfit(train_x[:, 0].double(), train_y[:, 0].double(), deg=1)
    line_error = F.mse_loss(slope * valid_x + intercept, valid_y)
    return network(), (train_x, train_y), (valid_x, valid_y), line_error


def fit_and_predict(fit_curve, model, x, y, new_x):
    before = flat_weights(model)
    predict = fit_curve(model, x, y)
    inputs = new_x.clone(), new_x[:1].clone()
    return {
        "predictions": [predict(one) for one in inputs] if callable(predict) else None,
        "new_x": inputs[0],
        "trained": not torch.equal(flat_weights(model), before),
        "data": (x, y),
    }


def outcome(answer):
    model, data, (valid_x, _), _ = problem()
    return answer.shared(fit_and_predict, model, *data, valid_x)


def predictions(answer):
    result = outcome(answer)
    assert result["predictions"] is not None, "The result is not a function."
    assert result["trained"], "The model that was passed in did not change: it was not trained."
    many, one = result["predictions"]
    assert_tensor(many, "Each input should get a row with one prediction.", shape=(500, 1))
    return many.detach(), one


def assert_beats_line(answer, share):
    _, _, (_, valid_y), line_error = problem()
    got, _ = predictions(answer)
    ratio = ((got - valid_y).square().mean() / line_error).item()
    record_margin("error over the line's", ratio, share)
    if ratio <= share:
        return
    seen = f"The validation error is {ratio:.3g} times the best line's."
    if not math.isfinite(ratio):
        fail(seen, "Training diverged. Is the rate too high, or are the targets still huge?")
    if abs(got.mean() - valid_y.mean()) > 3 * valid_y.std():
        fail(
            seen,
            "The predictions are far from the units of `y`. Is the scaling missing, or not undone?",
        )
    fail(seen, "It needs more steps, another optimizer or rate, or targets on a better scale.")


@weight(4)
def test_beats_the_line(answer):
    """Has at most half the error of the best line"""
    assert_beats_line(answer, 0.5)


@weight(4)
def test_follows_the_curve(answer):
    """Has at most 15% of the error of the best line"""
    assert_beats_line(answer, 0.15)


@side_promise
def test_any_inputs(answer):
    """Predicts for any number of inputs"""
    many, one = predictions(answer)
    assert is_same(outcome(answer)["new_x"], problem()[2][0]), "Predicting changed the inputs."
    cause = "A prediction should not depend on which other inputs come with it."
    assert_close(one, many[:1], cause, what="the prediction for one input alone")


@side_promise
def test_data_unchanged(answer):
    """Leaves `x` and `y` unchanged"""
    assert all(map(is_same, outcome(answer)["data"], problem()[1])), (
        "The training data was changed, probably by an in-place operation."
    )
