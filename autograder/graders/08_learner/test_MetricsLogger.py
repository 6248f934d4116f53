import math
import random

from torch import nn

from torchgrade.grader import builds_on, fail, likely, on_cpu, once, side_promise, weight

from .pretend import pretend_fit, pretend_learner, tell

pytestmark = on_cpu

FITS = (3, 2)
LONG_FIT = 1100
UNUSUAL = [
    {"train_loss": 0.0, "valid_loss": math.nan, "phase": "warm-up", "_steps": 7},
    {"train_loss": -1e-300, "valid_loss": math.inf, "note": ""},
    {"train_loss": 1.0, "valid_loss": 1.0, "lr": 0.1},
]


@once
def results():
    keys = ("train_loss", "valid_loss", f"metric_{random.randrange(100)}")
    return [{key: random.random() for key in keys} for _ in range(sum(FITS))]


def log_two_fits(logger_class, results):
    """The learner keeps one `results` dict, and fills it in again after every epoch."""
    logged, logged_before, untouched = [], [], []
    logger = logger_class(log=lambda record: logged.append(dict(record)))
    learn, remaining = pretend_learner(nn.PReLU(), results={}), iter(results)
    for epochs in FITS:
        for _ in pretend_fit(logger, learn, epochs):
            logged_before.append(len(logged))
            learn.results.update(latest := next(remaining))
        untouched.append(learn.results == latest)
    report = {"logged": logged, "logged_before": logged_before, "untouched": all(untouched)}
    return {"history": logger.history, **report}


def log_to_nowhere(logger_class):
    """The length of each new logger's history, before and after an epoch."""
    lengths = []
    for logger in (logger_class(), logger_class()):
        learn, before = pretend_learner(nn.PReLU()), len(logger.history)
        for _ in pretend_fit(logger, learn, 1):
            learn.results = {"train_loss": 1.0, "valid_loss": 2.0}
        lengths.append((before, len(logger.history)))
    return lengths


def log_unusual_fits(logger_class):
    """One learner with odd results and a stop, then another whose results long stay the same."""
    logged = []
    logger, learn = logger_class(logged.append), pretend_learner(nn.PReLU())
    for epoch in pretend_fit(logger, learn, len(UNUSUAL)):
        learn.results, learn.should_stop = dict(UNUSUAL[epoch]), epoch == len(UNUSUAL) - 1
    early = [[dict(record) for record in records] for records in (logger.history, logged)]
    learn = pretend_learner(nn.PReLU(), epochs=LONG_FIT, results=dict(UNUSUAL[-1]))
    tell(logger, learn, "before_fit")
    for learn.epoch in range(LONG_FIT):
        tell(logger, learn, "before_epoch", "after_epoch")
    return early, [len(logger.history), len(logged), logger.history[-1]["epoch"]]


def order_of(logger_class):
    return logger_class().order


def two_fits(answer):
    return answer.shared(log_two_fits, results())


def assert_holds_results(records, what):
    if not isinstance(records, list) or not all(isinstance(one, dict) for one in records):
        fail(f"{what} is not a list of dicts.", "Each epoch should add one dict.")
    if len(records) != sum(FITS):
        fail(
            f"After fits of {FITS[0]} and {FITS[1]} epochs, {what} has {len(records)} records.",
            "There should be one for every epoch of every fit.",
        )
    values = [{key: one[key] for key in one if key != "epoch"} for one in records]
    assert values != results()[-1:] * len(values), (
        "Every record shows the last epoch: they share one dict with `learn.results`."
    )
    assert values == results(), "A record should hold all of that epoch's results, as they are."


@weight(3)
def test_history(answer):
    """Keeps a record of every epoch's results"""
    assert_holds_results(two_fits(answer)["history"], "`history`")


@weight(2)
def test_epoch_numbers(answer):
    """Numbers the epochs from 1, across fits"""
    history = two_fits(answer)["history"]
    assert isinstance(history, list), "`history` is not a list."
    numbers = [record.get("epoch") for record in history if isinstance(record, dict)]
    if numbers != list(range(1, sum(FITS) + 1)):
        fail(
            f"Over fits of {FITS[0]} and {FITS[1]} epochs, the records were numbered {numbers}.",
            "The count should start at 1 and go on through later fits.",
        )


@weight(2)
@builds_on(test_history)
def test_log(answer):
    """Passes each record to `log` as its epoch ends"""
    run = two_fits(answer)
    assert run["logged_before"] == list(range(sum(FITS))), (
        "`log` should be called once for each epoch, as that epoch ends."
    )
    assert_holds_results(run["logged"], "what `log` was given")
    assert all("epoch" in record for record in run["logged"]), "`log` was not given the epoch."
    numbers = [[record.get("epoch") for record in run[name]] for name in ("logged", "history")]
    assert numbers[0] == numbers[1], "`log` and `history` were given different epoch numbers."


def test_without_log(answer):
    """Works without `log`, and has a history of its own"""
    with likely("`log` may be left out.", when="NoneType"):
        lengths = answer.probe(log_to_nowhere)
    assert lengths == [(0, 1), (0, 1)], (
        "Each new logger should start with an empty history of its own, and add to it."
    )


@builds_on(test_history, test_epoch_numbers, test_log)
def test_any_results(answer):
    """Records whatever the results hold, at every epoch of any fit"""
    with likely("The results may hold strings and NaN, and their keys may change."):
        early, counts = answer.probe(log_unusual_fits)
    want = [{**one, "epoch": number} for number, one in enumerate(UNUSUAL, start=1)]
    for records in early:
        assert len(records) == len(want), "An epoch with a NaN or a stop needs its record too."
        for record, due in zip(records, want, strict=True):
            if {key: repr(record[key]) for key in record} != {key: repr(due[key]) for key in due}:
                cause = "It should hold just that epoch's results, of any kind, and its number."
                fail(f"A record is {record}, where {due} is right.", cause)
    assert counts == [len(UNUSUAL) + LONG_FIT] * 3, (
        "In a long fit of a second learner, with unchanging results, records were lost or "
        "the count began again."
    )


@side_promise
def test_results_unchanged(answer):
    """Leaves `learn.results` unchanged"""
    assert two_fits(answer)["untouched"], "The logger wrote into `learn.results` itself."


@side_promise
def test_order(answer):
    """Runs after callbacks of the default order"""
    order = answer.probe(order_of)
    assert isinstance(order, int | float) and order > 0, (
        "With its `order`, the logger could run before a callback that adds to the results."
    )
