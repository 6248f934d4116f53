"""The pieces that `Learner` calls are marked elsewhere, so these runs ask little of them."""

import torch

from torchgrade.grader import assert_close, fail, once, side_promise, weight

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
from .pretend import BATCH_EVENTS, Loaders, listener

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
    def hear(event, given):
        moment = {name: getattr(given, name, None) for name in SHOWN}
        if isinstance(moment["results"], dict):
            moment["results"] = dict(moment["results"])
        has_opt = bool(optimizers) and getattr(given, "opt", None) is optimizers[-1]
        state = {"passes": len(passes), "weights": pieces[1].flat_weights(), "has_opt": has_opt}
        heard.append({"event": event, **moment, **state})

    passes, optimizers, fits = [], [], []
    pieces = make_pieces(problem, device, passes, optimizers)
    learn = learner_class(*pieces, metrics=[largest_score, true_score], callbacks=[listener(hear)])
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

    dls, *others = make_pieces(problem, device, [], [])
    one_batch = problem.loader(TRAIN[:2], device, batch_size=2)
    learn, fits = learner_class(Loaders(one_batch, one_batch), *others), []
    learn.callbacks.append(listener(hear))
    for epochs in (4, 2):
        heard = []
        learn.fit(epochs, 0.1)
        fits.append(heard)
    return fits


def construct(learner_class, problem, device):
    pieces, listed = make_pieces(problem, device, [], []), [listener(print, 1), listener(print)]
    learn = learner_class(*pieces, [true_score], listed)
    lost = [n for n, piece in zip(PIECES, pieces, strict=True) if getattr(learn, n, 0) is not piece]
    lost += ["metrics"] * (list(getattr(learn, "metrics", ())) != [true_score])
    lost += ["callbacks"] * ({*map(id, getattr(learn, "callbacks", ()))} != {*map(id, listed)})
    if lost or not isinstance(learner_class(*pieces).callbacks, list):
        return {"lost": lost, "own_list": False}
    learn.callbacks.append(None)
    learner_class(*pieces).callbacks.append(None)
    return {"lost": lost, "own_list": len(listed) == 2 and not learner_class(*pieces).callbacks}


def predict(learner_class, problem, device):
    passes = []
    pieces = make_pieces(problem, device, passes, [])
    learn = learner_class(*pieces)
    return {"valid": learn.get_preds(), "train": learn.get_preds(pieces[0].train), "passes": passes}


def two_fits(answer, device):
    return answer.shared(fit_twice, problem(), device)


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
def test_constructor(answer, device):
    """Keeps its pieces, and a list of callbacks of its own"""
    built = answer.probe(construct, problem(), device)
    if built["lost"]:
        fail(
            f"`{built['lost'][0]}` is not what was passed in.",
            "Callbacks look for it by that name.",
        )
    assert built["own_list"], "`callbacks` is not a list of the learner's own."


@weight(4)
def test_training(answer, device):
    """Trains with one new optimizer for each `fit`"""
    run = two_fits(answer, device)
    (first, second), toy = run["fits"], problem()
    assert first["optimizers"] == second["optimizers"] == 1, (
        "`opt_func` should make one new optimizer for each call of `fit`."
    )
    assert_stepped(first["weights"], toy, BATCHES * 2, unusual_loss, FIRST["lr"], MOMENTUM, (0, 2))
    toy = toy._replace(weights=torch.tensor(first["weights"]))
    assert_stepped(second["weights"], toy, BATCHES, unusual_loss, SECOND["lr"], MOMENTUM)
    assert_train_mode(run["passes"])


@weight(3)
def test_events(answer, device):
    """Announces the events in the order of the plan"""
    for fit, arguments in zip(two_fits(answer, device)["fits"], (FIRST, SECOND), strict=True):
        events = [moment["event"] for moment in fit["heard"]]
        assert_events(events, arguments["epochs"], len(BATCHES), "Compare `fit` with the plan.")


@weight(2)
def test_attributes(answer, device):
    """Has each attribute ready when the table says"""
    for fit, arguments in zip(two_fits(answer, device)["fits"], (FIRST, SECOND), strict=True):
        start = moments(fit, "before_fit")[0]
        assert start["has_opt"], "At `before_fit`, `learn.opt` was not this fit's optimizer."
        for name, value in {**arguments, "should_stop": False}.items():
            if start[name] != value:
                cause = "An attribute is set too late, or not at all."
                fail(f"At `before_fit`, `learn.{name}` was not {value}.", cause)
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
def test_results(answer, device):
    """`results` holds the epoch's training loss, validation loss and metrics"""
    run, start = two_fits(answer, device), 0
    for moment in (moment for fit in run["fits"] for moment in moments(fit, "after_epoch")):
        results, steps = moment["results"], steps_of(run["passes"][start : moment["passes"]])
        assert isinstance(results, dict), "At `after_epoch`, `learn.results` was not a dict yet."
        for key, want in results_due(steps, moment["weights"]).items():
            if key not in results:
                fail(f"`learn.results` has no key {key!r}.", "See the table's last row.")
            cause = "It should come from the whole of the right data, after training."
            assert_close(results[key], want, cause, what=f"`{key}`")
        start = moment["passes"]


@weight(3)
def test_stopping(answer, device):
    """Stops when a callback asks, and starts afresh at the next `fit`"""
    stopped, resumed = answer.probe(stop_then_fit_again, problem(), device)
    assert stopped.count("after_epoch") == 2, (
        "A callback set `should_stop` after the second epoch, but that was not the last one."
    )
    assert_events(stopped, 2, 1, "A fit that stops early should still end as the plan says.")
    assert_events(resumed, 2, 1, "The stop from the fit before is still in force.")


@weight(2)
def test_get_preds(answer, device):
    """`get_preds` predicts the given loader, by default the validation one"""
    run, toy = answer.probe(predict, problem(), device), problem()
    causes = {"valid": "The default should be `dls.valid`.", "train": "Is `loader` ignored?"}
    for (name, cause), rows in zip(causes.items(), (VALID, TRAIN), strict=True):
        preds, targets = pair_of(run[name], "`(preds, targets)`")
        assert_close(preds, linear(toy.weights, toy.x[rows]), cause, what="`preds`")
        assert_close(targets, toy.y[rows], cause, what="`targets`")
    assert_eval_mode(run["passes"])
    assert_no_graph(run["passes"])


@side_promise
def test_validation_mode(answer, device):
    """Validates in eval mode with gradients off"""
    passes = [one for one in two_fits(answer, device)["passes"] if one["rows"][0] in VALID]
    assert_eval_mode(passes)
    assert_no_graph(passes)
