import math

import numpy as np
import torch

from torchgrade.grader import (
    assert_close,
    builds_on,
    fail,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

pytestmark = on_cpu


def stand_in(preds, targets, loss_fn, metrics):
    names = ["valid_loss", *(metric.__name__ for metric in metrics)]
    values = (float(function(preds, targets)) for function in (loss_fn, *metrics))
    return dict(zip(names, values, strict=True))


def lopsided_loss(preds, targets):
    return (preds.exp() - targets).square().mean()


def median_ratio(preds, targets):
    return (preds / targets).median()


def largest_excess(preds, targets):
    return (preds - targets).max().item()


def count_above(preds, targets):
    return (preds > targets).sum()


METRICS = [median_ratio, largest_excess, count_above]

# What a metric of each name gives.
CONSTANTS = {
    "zero": 0,
    "F1_Score": 1 / 3,
    "<lambda>": -1e-300,
    "_huge": 1e300,
    "loss": math.inf,
    "valid_undefined": math.nan,
    "all_right_metric": True,
    "count": torch.tensor(2**40 + 1),
    "half": torch.tensor(0.1, dtype=torch.float16),
    "from_numpy": np.float32(0.1),
    "from_numpy_64": np.float64(0.1),
}


@once
def outputs():
    """In full float64: the difference of two float32 values often fits a float32 again."""
    return torch.randn(9, 3, dtype=torch.float64), torch.rand(9, 3, dtype=torch.float64) + 0.5


def compute_thrice(compute_metrics, preds, targets):
    """All three results come back together, so that one dict used for every call shows."""
    choices = [METRICS[:1], [], METRICS]
    return [compute_metrics(preds, targets, lopsided_loss, metrics) for metrics in choices]


def constant_metric(name, value):
    def metric(preds, targets):
        return value

    metric.__name__ = name
    return metric


def compute_constants(compute_metrics):
    """The result with a loss that is a module, and what is amiss besides."""

    def as_given(*given):
        pairs = zip(given, (preds, targets), strict=True)
        return all(a.dtype == b.dtype and a.equal(b) for a, b in pairs)

    preds, targets = torch.zeros(1100, 1), torch.ones(1100, 1, dtype=torch.int32)
    metrics = [*(constant_metric(*pair) for pair in CONSTANTS.items()), as_given]
    listed = metrics.copy()
    result = compute_metrics(preds, targets, torch.nn.L1Loss(), listed)
    compute_metrics(preds[:1], targets[:1], torch.nn.L1Loss(), ())
    return result, {type(value) for value in result.values()} == {float}, listed == metrics


def results(answer):
    with likely("A metric may give a Python number or a tensor.", when="'item'"):
        dicts = answer.shared(compute_thrice, *outputs())
    assert all(isinstance(one, dict) for one in dicts), "The result is not a dict."
    return dicts


def assert_value(result, key, function):
    if key not in result:
        fail(f"There is no key {key!r} among {list(result)}.", "Look again at how keys are named.")
    preds, targets = outputs()
    assert_close(
        result[key],
        float(function(preds, targets)),
        "It should be that function's unrounded value on `preds` and `targets` as they are given.",
        what=f"`{key}`",
        lookalikes={"The arguments are the other way round.": float(function(targets, preds))},
        rtol=1e-12,
        atol=1e-14,
    )


@weight(2)
def test_loss(answer):
    """Gives the loss under `valid_loss`"""
    for result in results(answer):
        assert_value(result, "valid_loss", lopsided_loss)


@weight(3)
def test_metrics(answer):
    """Gives each metric under its function's name"""
    for metric in METRICS:
        assert_value(results(answer)[-1], metric.__name__, metric)


@side_promise
def test_nothing_else(answer):
    """Each call gives a new dict with no other keys"""
    assert [len(result) for result in results(answer)] == [2, 1, 4], (
        "A result has too many keys or too few. Is it a new dict with one key for each function?"
    )


@side_promise
def test_floats(answer):
    """Every value is a Python float"""
    assert all(isinstance(value, float) for value in results(answer)[-1].values()), (
        "A value is not a Python `float`: it was left as its function gave it."
    )


@builds_on(test_loss, test_metrics, test_floats)
def test_any_metric(answer):
    """Keeps any metric's name and value exactly"""
    with likely("The loss may be a module, and a metric may give any kind of number."):
        result, all_floats, list_kept = answer.probe(compute_constants)
    for name in [*CONSTANTS, "as_given"]:
        if name not in result:
            fail(f"There is no key {name!r}.", "Every metric goes under its `__name__` as it is.")
    assert result["as_given"], "A metric was not given `preds` and `targets` whole and as they are."
    for name, value in CONSTANTS.items():
        if repr(result[name]) != repr(float(value)):
            fail(
                f"A metric gave {value!r}, and the dict holds {result[name]!r}.",
                "Any number should become the Python `float` of the same value.",
            )
    assert all_floats, "A value is not a Python `float`."
    assert list_kept, "The caller's list of metrics was changed."
