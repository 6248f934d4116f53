import torch

from torchgrade.grader import assert_close, fail, likely, on_cpu, once, side_promise, weight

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


@once
def outputs():
    return torch.randn(9, 3).double(), torch.rand(9, 3).double() + 0.5


def compute_thrice(compute_metrics, preds, targets):
    """All three results come back together, so that one dict used for every call shows."""
    choices = [METRICS[:1], [], METRICS]
    return [compute_metrics(preds, targets, lopsided_loss, metrics) for metrics in choices]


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
        rtol=1e-6,
        atol=1e-7,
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
