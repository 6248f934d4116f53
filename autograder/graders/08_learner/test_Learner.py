"""The pieces that `Learner` calls are marked elsewhere, so these runs ask little of them."""

import math

import torch

from torchgrade.grader import assert_close, builds_on, fail, once, side_promise, weight

from ..loop_checks import (
    assert_eval_mode,
    assert_no_graph,
    assert_stepped,
    assert_train_mode,
    draw_problem,
    in_batches,
    linear,
    loss_on,
    pair_of,
    steps_of,
)
from ..loops import Toy, unusual_loss
from ..odd_batches import STRIDE, Picky
from ..odd_checks import assert_history, draw_case, loader_cases, long_run, outcomes
from .pretend import BATCH_EVENTS, Loaders, listener, listeners

TRAIN, VALID = list(range(7)), list(range(7, 12))
BATCHES = in_batches(TRAIN, 4)
MOMENTUM = 0.8
FIRST, SECOND = {"epochs": 2, "lr": 0.2}, {"epochs": 1, "lr": 0.05}
PIECES = ("dls", "model", "loss_fn", "opt_func")
SHOWN = ("epochs", "lr", "should_stop", "epoch", "results")


def stand_in(*args, **kwargs):
    """Later answers name `Learner` only in annotations."""


@once
def problem():
    return draw_problem(12, misses=range(0, 12, 2))


def largest_score(preds, targets):
    """Not a mean over samples, so averaging it over batches shows."""
    return preds.max()


def true_score(preds, targets):
    return preds.gather(1, targets.unsqueeze(1)).mean().item()


def make_pieces(problem, device, passes, optimizers):
    def opt_func(parameters, *, lr):
        optimizers.append(torch.optim.SGD(parameters, lr=lr, momentum=MOMENTUM))
        return optimizers[-1]

    train, valid = (problem.loader(rows, device, batch_size=4) for rows in (TRAIN, VALID))
    model = Toy(problem.weights, passes.append).to(device)
    return Loaders(train, valid), model, unusual_loss, opt_func


def fit_twice(learner_class, problem, device):
    def hear(event, given, in_order):
        moment = {name: getattr(given, name, None) for name in SHOWN}
        if isinstance(moment["results"], dict):
            moment["results"] = dict(moment["results"])
        has_opt = bool(optimizers) and getattr(given, "opt", None) is optimizers[-1]
        state = {"passes": len(passes), "weights": pieces[1].flat_weights(), "has_opt": has_opt}
        heard.append({"event": event, "in_order": in_order, **moment, **state})

    passes, optimizers, fits = [], [], []
    pieces = make_pieces(problem, device, passes, optimizers)
    learn = learner_class(*pieces, metrics=[largest_score, true_score], callbacks=listeners(hear))
    for arguments in (FIRST, SECOND):
        heard, made = [], len(optimizers)
        learn.fit(**arguments)
        weights = pieces[1].flat_weights()
        fits.append({"heard": heard, "weights": weights, "optimizers": len(optimizers) - made})
    return {"fits": fits, "passes": passes}


def stop_then_fit_again(learner_class, problem, device):
    def hear(event, learn):
        heard.append(event)
        if event == "after_epoch" and len(fits) == 0 and heard.count(event) == 2:
            learn.should_stop = True

    optimizers = []
    dls, *others = make_pieces(problem, device, [], optimizers)
    one_batch = problem.loader(TRAIN[:2], device, batch_size=2)
    learn, fits = learner_class(Loaders(one_batch, one_batch), *others), []
    learn.callbacks.append(listener(hear))
    for epochs in (4, 2):
        heard = []
        learn.fit(epochs, 0.1)
        fits.append(heard)
    return *fits, len(optimizers)


def stop_within_an_epoch(learner_class, case):
    """The events of fits at rate 0, each with a new callback that asks to stop at one event."""

    def hear(event, learn):
        fits[stop_at].append(event)
        learn.should_stop |= event == stop_at
        flags.append(learn.should_stop)

    model, loader, fits, flags = Picky(case, training=True), case.loader(), {}, []
    learn = learner_class(
        dls=Loaders(loader, loader), model=model, loss_fn=case.loss_fn, opt_func=case.optimizer
    )
    for stop_at in ("before_epoch", "after_batch"):
        fits[stop_at], learn.callbacks = [], [listener(hear)]
        learn.fit(2, 0.0)
    return {"fits": fits, "still_set": flags[-1:] == [True], "weight": model.weight.item()}


def fit_case(learner_class, case):
    def hear(event, learn):
        if event == "after_epoch":
            history.append(dict(learn.results))

    model, loader, history = Picky(case, training=True), case.loader(), []
    pieces = Loaders(loader, loader), model, case.loss_fn, case.optimizer
    learner_class(*pieces, (), (listener(hear),)).fit(case.epochs, STRIDE)
    return history, model.weight.item()


def construct(learner_class, problem, device):
    pieces, listed = make_pieces(problem, device, [], []), [listener(print, 1), listener(print)]
    learn = learner_class(*pieces, [true_score], listed)
    lost = [n for n, piece in zip(PIECES, pieces, strict=True) if getattr(learn, n, 0) is not piece]
    lost += ["metrics"] * (list(getattr(learn, "metrics", ())) != [true_score])
    lost += ["callbacks"] * ([*map(id, getattr(learn, "callbacks", ()))] != [*map(id, listed)])
    if lost or not isinstance(learner_class(*pieces).callbacks, list):
        return {"lost": lost, "own_list": False}
    learn.callbacks.append(None)
    learner_class(*pieces).callbacks.append(None)
    return {"lost": lost, "own_list": len(listed) == 2 and not learner_class(*pieces).callbacks}


def predict(learner_class, problem, device):
    passes = []
    pieces = make_pieces(problem, device, passes, [])
    learn = learner_class(*pieces)
    results = {"valid": learn.get_preds(), "train": learn.get_preds(loader=pieces[0].train)}
    for parameter in pieces[1].parameters():
        parameter.data.zero_()
    return {**results, "zeroed": learn.get_preds(), "passes": passes}


def two_fits(answer):
    return answer.shared(fit_twice, problem(), answer.device)


def moments(fit, event):
    found = [moment for moment in fit["heard"] if moment["event"] == event]
    if not found:
        fail(f"`{event}` was never announced.", "Compare `fit` with the plan.")
    return found


def assert_events(events, epochs, batches, cause):
    epoch = ["before_epoch", *BATCH_EVENTS * batches, "after_epoch"]
    want = ["before_fit", *epoch * epochs, "after_fit"]
    for place, (got, due) in enumerate(zip([*events, "nothing"], [*want, "nothing"], strict=False)):
        if got != due:
            fail(f"Event number {place + 1} was `{got}`, where `{due}` was due.", cause)


@weight(2)
def test_constructor(answer):
    """Keeps its pieces, and a list of callbacks of its own"""
    built = answer.probe(construct, problem(), answer.device)
    if built["lost"]:
        fail(
            f"`{built['lost'][0]}` is not what was passed in.",
            "Callbacks look for it by that name.",
        )
    assert built["own_list"], "`callbacks` is not a list of the learner's own."


@weight(4)
def test_training(answer):
    """Trains with one new optimizer for each `fit`"""
    run = two_fits(answer)
    (first, second), toy = run["fits"], problem()
    assert first["optimizers"] == second["optimizers"] == 1, (
        "`opt_func` should make one new optimizer for each call of `fit`."
    )
    assert_stepped(first["weights"], toy, BATCHES * 2, unusual_loss, FIRST["lr"], MOMENTUM, (0, 2))
    toy = toy._replace(weights=torch.tensor(first["weights"]))
    assert_stepped(second["weights"], toy, BATCHES, unusual_loss, SECOND["lr"], MOMENTUM)
    assert_train_mode(run["passes"])


@weight(3)
def test_events(answer):
    """Announces the events in the order of the plan"""
    for fit, arguments in zip(two_fits(answer)["fits"], (FIRST, SECOND), strict=True):
        events = [moment["event"] for moment in fit["heard"]]
        assert_events(events, arguments["epochs"], len(BATCHES), "Compare `fit` with the plan.")
        assert all(moment["in_order"] for moment in fit["heard"]), (
            "The callbacks did not hear an event by rising `order`."
        )


@weight(2)
def test_attributes(answer):
    """Has each attribute ready when the table says"""
    for fit, arguments in zip(two_fits(answer)["fits"], (FIRST, SECOND), strict=True):
        start = moments(fit, "before_fit")[0]
        assert start["has_opt"], "At `before_fit`, `learn.opt` was not this fit's optimizer."
        for name, value in {**arguments, "should_stop": False}.items():
            if start[name] != value:
                cause = "An attribute is set too late, or not at all."
                fail(f"At `before_fit`, `learn.{name}` was not {value}.", cause)
            if any(moment[name] != value for moment in fit["heard"]):
                fail(f"`learn.{name}` changed during the fit.", "Callbacks rely on it throughout.")
        for event in ("before_epoch", "after_epoch"):
            numbers = [moment["epoch"] for moment in moments(fit, event)]
            if numbers != list(range(len(numbers))):
                cause = "It should count this fit's epochs from 0, and be set by `before_epoch`."
                fail(f"At each `{event}`, `learn.epoch` was {numbers}.", cause)


def results_due(steps, weights):
    toy = problem()
    scores = linear(weights, toy.x[VALID])
    total = sum(len(s["rows"]) * loss_on(toy, s["weights"], s["rows"], unusual_loss) for s in steps)
    return {
        "train_loss": total / len(TRAIN),
        "valid_loss": loss_on(toy, weights, VALID, unusual_loss),
        "largest_score": scores.max().item(),
        "true_score": true_score(scores, toy.y[VALID]),
    }


@weight(3)
def test_results(answer):
    """`results` holds the epoch's training loss, validation loss and metrics"""
    run, start = two_fits(answer), 0
    for moment in (moment for fit in run["fits"] for moment in moments(fit, "after_epoch")):
        results, steps = moment["results"], steps_of(run["passes"][start : moment["passes"]])
        assert isinstance(results, dict), "At `after_epoch`, `learn.results` was not a dict yet."
        due = results_due(steps, moment["weights"])
        for key, want in due.items():
            if key not in results:
                fail(f"`learn.results` has no key {key!r}.", "See the table's last row.")
            cause = "It should come from the whole of the right data, after training."
            assert_close(results[key], want, cause, what=f"`{key}`")
        assert len(results) == len(due), "`learn.results` has keys that the table does not list."
        start = moment["passes"]


@weight(3)
def test_stopping(answer):
    """Stops when a callback asks, and starts afresh at the next `fit`"""
    stopped, resumed, optimizers = answer.probe(stop_then_fit_again, problem(), answer.device)
    assert stopped.count("after_epoch") == 2, (
        "A callback set `should_stop` after the second epoch, but that was not the last one."
    )
    assert_events(stopped, 2, 1, "A fit that stops early should still end as the plan says.")
    assert_events(resumed, 2, 1, "The stop from the fit before is still in force.")
    assert optimizers == 2, "Each `fit` should make one new optimizer, also at the same rate."


@weight(2)
def test_get_preds(answer):
    """`get_preds` predicts the given loader, by default the validation one"""
    run, toy = answer.probe(predict, problem(), answer.device), problem()
    causes = {"valid": "The default should be `dls.valid`.", "train": "Is `loader` ignored?"}
    for (name, cause), rows in zip(causes.items(), (VALID, TRAIN), strict=True):
        preds, targets = pair_of(run[name], "`(preds, targets)`")
        assert_close(preds, linear(toy.weights, toy.x[rows]), cause, what="`preds`")
        assert_close(targets, toy.y[rows], cause, what="`targets`")
    cause = "Predictions should come from the current weights, not from an earlier call."
    preds, _ = pair_of(run["zeroed"], "`(preds, targets)`")
    assert_close(preds, linear(0 * toy.weights, toy.x[VALID]), cause, what="`preds`")
    assert_eval_mode(run["passes"])
    assert_no_graph(run["passes"])


@side_promise
def test_validation_mode(answer):
    """Validates in eval mode with gradients off"""
    passes = [one for one in two_fits(answer)["passes"] if one["rows"][0] in VALID]
    assert_eval_mode(passes)
    assert_no_graph(passes)


@builds_on(test_events, test_stopping)
def test_stop_within_an_epoch(answer):
    """A request to stop from within an epoch stands, and takes effect at its end"""
    run = answer.probe(stop_within_an_epoch, draw_case(""))
    cause = "Callbacks can change between fits, and a stop takes effect after `after_epoch`."
    for events in run["fits"].values():
        assert_events(events, 1, 1, cause)
    assert run["still_set"], "`should_stop` was cleared before `after_fit`."
    assert run["weight"] == 0, "With `lr=0` the weights moved: the given rate was replaced."


@builds_on(test_training, test_results, test_events)
def test_unusual_runs(answer):
    """Runs the same plain loop whatever the losses do"""
    lost = draw_case("Only a callback ends a fit early, even at NaN.", offset=math.nan, epochs=2)
    tiny = draw_case("A tiny loss should not be rounded, nor end the fit.", scale=1e-12, epochs=2)
    for case, run in outcomes(answer, fit_case, [loader_cases()[1], tiny, lost, long_run()]):
        assert_history(*run, case)
        assert len(run[0][0]) == 2, "With no metrics, `learn.results` should hold just the losses."
