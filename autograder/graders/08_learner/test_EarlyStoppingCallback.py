from torchgrade.grader import builds_on, fail, likely, once, side_promise, weight

from ..stopping import EXTREMES, NAN, Stamped, assert_restored, follow_rule, random_script
from .pretend import pretend_fit, pretend_learner, tell

UNTRAINED = 99


def fit_on(callback, learn, key, values):
    """Epoch n stamps the model with n. Entries other than `key` improve in neither direction."""
    learn.model.stamp(UNTRAINED)
    epochs, undisturbed, latest = 0, True, UNTRAINED
    for epoch in pretend_fit(callback, learn, len(values)):
        undisturbed &= round(learn.model.weight.item()) == latest
        epochs = latest = epoch + 1
        learn.model.stamp(latest)
        learn.results = {"train_loss": 1.0, "valid_loss": 1.0, "score": 1.0, key: values[epoch]}
    stop = {"epochs": epochs, "stopped": bool(learn.should_stop)}
    return {**stop, "state": learn.model.read(), "undisturbed": undisturbed}


def fit_each(callback_class, scripts, device):
    """Each script is a new callback's options, then the values of each of its fits."""
    learn, runs = pretend_learner(Stamped().to(device)), []
    for options, *fits in scripts:
        callback, key = callback_class(**options), options.get("monitor", "valid_loss")
        runs += [fit_on(callback, learn, key, values) for values in fits]
    return runs


def keeps_anothers_stop(callback_class):
    """Whether the flag stays set, and the epoch that it then restores."""
    callback, learn, kept = callback_class(patience=5), pretend_learner(Stamped(), epochs=3), []
    tell(callback, learn, "before_fit")
    for learn.epoch, loss in enumerate([2.0, 3.0, 1.0]):
        learn.results, learn.should_stop = {"valid_loss": loss}, True
        learn.model.stamp(learn.epoch + 1)
        tell(callback, learn, "before_epoch", "after_epoch")
        kept.append(bool(learn.should_stop))
    learn.model.stamp(UNTRAINED)
    tell(callback, learn, "after_fit")
    return all(kept), learn.model.read()["weight"]


def fit_beside_another(callback_class):
    """The epochs run and restored, and the last results, while other callbacks begin fits."""
    learn, other = pretend_learner(Stamped()), pretend_learner(Stamped())
    for epoch in pretend_fit(callback_class("score", 2, 0.25, "max"), learn, 5):
        learn.results = {"score": [1.0, 2.0, 2.125, 0.5, 9.0][epoch]}
        learn.model.stamp(epoch + 1)
        tell(callback_class(), other, "before_fit")
    return (learn.epoch + 1, learn.model.read()["weight"]), learn.results


def outcomes_of_modes(callback_class, modes):
    outcomes = []
    for mode in modes:
        try:
            callback_class(mode=mode)
        except Exception as error:
            outcomes.append("refused" if isinstance(error, ValueError) else "crashed")
        else:
            outcomes.append("accepted")
    return outcomes


@once
def random_scripts():
    return [random_script() for _ in range(5)]


def outcome_due(options, values):
    """The number of epochs run, whether they end in a stop, and the best of them."""
    losses = [-value for value in values] if options.get("mode") == "max" else values
    rule = options.get("patience", 3), options.get("min_delta", 0.0)
    verdicts = follow_rule(losses, *rule)[0]
    epochs = verdicts.index(True) + 1 if any(verdicts) else len(values)
    return epochs, any(verdicts), follow_rule(losses[:epochs], *rule)[1]


def assert_stop(run, options, values, cause):
    epochs, stopped, _ = outcome_due(options, values)
    if (run["epochs"], run["stopped"]) != (epochs, stopped):
        seen = f"stopped after epoch {run['epochs']}" if run["stopped"] else "never stopped"
        fail(f"With {options or 'the defaults'} and the values {values}, it {seen}.", cause)


def assert_stops(answer, *cases):
    """Each case is (options, values, the likely cause if it goes wrong)."""
    runs = answer.probe(fit_each, [case[:2] for case in cases], answer.device)
    for run, case in zip(runs, cases, strict=True):
        assert_stop(run, *case)


@weight(3)
def test_patience(answer):
    """Stops after `patience` misses in a row"""
    off = "The number of misses that it waits for is off."
    assert_stops(
        answer,
        ({}, [1e30, 0.4, 0.6, 0.7, 0.8, 0.9], off),
        ({"patience": 1}, [1e30, 1e29, -1.0, -1.000001, 0.0], "Any fall is progress here."),
        ({"patience": 2}, [0.5, 0.6, 0.4, 0.7, 0.8, 0.9], "A new best should restart the count."),
        ({}, [0.5, 0.6, 0.7, 0.4, 0.8, 0.9, 1.0], "A new best should restart the count."),
        ({}, [0.0, 0.9, 0.8, 0.7, 0.6], "Values are compared with the last one, not the best."),
    )


@weight(2)
@builds_on(test_patience)
def test_progress(answer):
    """Ties, NaN and gains of no more than `min_delta` are misses"""
    delta = {"patience": 2, "min_delta": 0.25}
    assert_stops(
        answer,
        ({"patience": 2}, [0.5, 0.5, 0.5, 0.5], "A tie is counted as progress."),
        ({"patience": 2}, [NAN, 0.5, 0.4, NAN, NAN, 0.1], "NaN should be a miss, first or later."),
        ({"patience": 2}, [NAN, NAN, 0.5], "NaN should be a miss, first or later."),
        (delta, [4.0, 3.5, 3.25, 3.625, 0.0], "The gain must be more than `min_delta`."),
        (delta, [4.0, 3.8125, 3.625, 3.5, 0.0], "Only an epoch that beats the best becomes it."),
    )


@weight(3)
@builds_on(test_patience, test_progress)
def test_monitor_and_mode(answer):
    """Watches the named result, in either direction"""
    rising = {"monitor": "score", "mode": "max", "patience": 2}
    upside_down = "With `mode='max'`, every comparison should be the mirror image of `'min'`."
    assert_stops(
        answer,
        ({"monitor": "score", "patience": 1}, [3.0, 2.0, 1.0, 2.0], "Is `monitor` ignored?"),
        (rising, [-3.0, -2.0, 0.5, 0.5, NAN, 0.9], upside_down),
        ({**rising, "min_delta": 0.25}, [1.0, 1.5, 1.75, 1.375, 9.0], upside_down),
        *[
            ({**rising, "patience": n, "min_delta": delta}, [-x for x in losses], upside_down)
            for losses, n, delta in random_scripts()
        ],
    )


@weight(4)
def test_restores(answer):
    """Loads the best state when the fit ends, early or not, and not before"""
    cases = [
        ({"patience": 2}, [0.9, 0.5, 0.7, 0.6, 0.8]),
        ({"patience": 1}, [0.0, 0.3]),
        ({"patience": 9, "min_delta": 0.25, "mode": "max"}, [1.0, 0.0, 2.0, 2.125, NAN]),
    ]
    for run, case in zip(answer.probe(fit_each, cases, answer.device), cases, strict=True):
        assert run["undisturbed"], "The model was changed while the fit was still going on."
        assert_restored(run["state"], outcome_due(*case)[2], run["epochs"])
    with likely("If every value is NaN, there is no best state to load."):
        (run,) = answer.probe(fit_each, [({"patience": 2}, [NAN, NAN])], answer.device)
    assert set(run["state"].values()) == {2}, "No epoch was best, yet the model was changed."


@weight(2)
@builds_on(test_patience, test_progress)
def test_second_fit(answer):
    """Starts each fit with no best and no misses"""
    options, fits = {"patience": 2}, [[0.1, 0.5, 0.5], [NAN, 0.9, 0.8, 0.85], [NAN]]
    runs = answer.probe(fit_each, [(options, *fits)], answer.device)
    assert_stop(runs[0], options, fits[0], "The number of misses that it waits for is off.")
    for run, values in zip(runs[1:], fits[1:], strict=True):
        assert_stop(run, options, values, "It remembers the fit before.")
    assert runs[2]["state"]["weight"] == 1, "It loaded a state that it kept from the fit before."


@builds_on(test_patience, test_progress, test_monitor_and_mode, test_restores)
def test_unusual_fits(answer):
    """Is exact for values of any size, and beside other callbacks"""
    by_name = "Only `mode` says which way is better, not the name of what is watched."
    assert_stops(
        answer,
        *[({"patience": patience}, values, cause) for values, patience, cause in EXTREMES],
        ({"mode": "max", "patience": 1}, [-1e300, 0.0, 0.7, 0.7], "Values may be of any size."),
        ({"monitor": "accuracy", "patience": 1}, [0.5, 0.4, 0.6], by_name),
    )
    assert answer.shared(keeps_anothers_stop)[1] == 3, (
        "The best state was not loaded. The last epoch can be the best, even if another callback "
        "has asked to stop or changes the weights afterwards."
    )
    outcome, results = answer.probe(fit_beside_another)
    assert outcome == (4, 2), (
        "Its fit was disturbed by another `EarlyStoppingCallback`. Do they share their state?"
    )
    assert results == {"score": 0.5}, "It changed `learn.results`, which other callbacks read."


@side_promise
def test_never_clears_the_flag(answer):
    """Leaves another callback's request to stop in force"""
    kept, _ = answer.shared(keeps_anothers_stop)
    assert kept, "Another callback had set `should_stop`, and this one cleared it."


@side_promise
def test_unknown_mode(answer):
    """Refuses an unknown `mode`"""
    modes = ["maximum", "minimum", "m", "", "MIN", "max ", "auto", None]
    for mode, outcome in zip(modes, answer.probe(outcomes_of_modes, modes), strict=True):
        if outcome == "accepted":
            fail(f"mode={mode!r} was accepted.", "A mistyped mode would watch the wrong way.")
        assert outcome == "refused", "An unknown `mode` should raise `ValueError`."
