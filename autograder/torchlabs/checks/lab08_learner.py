"""Public checks of lab 08. Each piece meets a learner made of plain attributes."""

from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from torchlabs.checking import expect, expect_error, promise, require
from torchlabs.checks._loops import Echo, label_as_loss, loader_of, one_weight

BATCH_EVENTS = ["before_batch", "after_backward", "after_batch"]
EVENTS = ["before_fit", "before_epoch", *BATCH_EVENTS, "after_epoch", "after_fit"]


def _callback(order: int = 0, **methods: Callable[[Any], object]) -> SimpleNamespace:
    return SimpleNamespace(order=order, **methods)


def _listener(hear: Callable[[str, Any], object]) -> SimpleNamespace:
    return SimpleNamespace(order=0, **{event: partial(hear, event) for event in EVENTS})


def _learn(**changes: Any) -> SimpleNamespace:
    """A learner part way through a fit. Each step halves the way from its one weight to 1."""
    model, opt = one_weight()
    loader = DataLoader(TensorDataset(torch.ones(2, 1), torch.ones(2, 1)))
    pieces = {"dls": SimpleNamespace(train=loader, valid=loader), "model": model, "metrics": []}
    pieces |= {"loss_fn": F.mse_loss, "opt_func": torch.optim.SGD, "callbacks": []}
    state = {"opt": opt, "epochs": 2, "lr": 0.25, "epoch": 0, "should_stop": False}
    return SimpleNamespace(**(pieces | state | changes))


def _tell(callback: Any, learn: Any, *events: str) -> None:
    for event in events:
        getattr(callback, event, lambda learn: None)(learn)


@promise("run_callbacks", "Goes by rising `order`", hint="The orders are a: 1, b: 0 and c: 1.")
def goes_in_order(run_callbacks: Any) -> None:
    heard: list[str] = []
    callbacks = [
        _callback(order, after_epoch=partial(lambda name, learn: heard.append(name), name))
        for name, order in [("a", 1), ("b", 0), ("c", 1)]
    ]
    run_callbacks(_learn(callbacks=callbacks), "after_epoch")
    expect(heard, ["b", "a", "c"], call="the callbacks that ran")


@promise(
    "run_callbacks",
    "Passes `learn` to those that have the method",
    hint="The first of these two callbacks has no `before_fit`.",
)
def skips_missing_methods(run_callbacks: Any) -> None:
    given: list[Any] = []
    learn = _learn(callbacks=[_callback(), _callback(before_fit=given.append)])
    run_callbacks(learn, "before_fit")
    require(len(given) == 1, f"The second callback was called {len(given)} times.")
    require(given[0] is learn, "The callback was given something other than `learn`.")


@promise(
    "train_epoch",
    "Announces each event at its moment",
    hint="There are two batches. The steps should take the weight from 0 to 0.5, then to 0.75.",
)
def announces_batches(train_epoch: Any) -> None:
    heard: list[tuple[str, float]] = []
    listener = _listener(lambda event, learn: heard.append((event, learn.model.weight.item())))
    train_epoch(_learn(callbacks=[listener]))
    want = list(zip(BATCH_EVENTS * 2, [0.0, 0.0, 0.5, 0.5, 0.5, 0.75], strict=True))
    expect(heard, want, call="each event, with the weight at that moment")


@promise(
    "train_epoch",
    "Sets `learn.loss`, and returns the mean over samples",
    hint="The batches are three samples with loss 0, then one with loss 1.",
)
def reports_losses(train_epoch: Any) -> None:
    losses: list[Any] = []
    model, loader = Echo(), loader_of(predicted=[0, 0, 0, 0], labels=[0, 0, 0, 1], batch_size=3)
    learn = _learn(model=model, opt=torch.optim.SGD(model.parameters(), 0.1), loss_fn=label_as_loss)
    learn.dls.train = loader
    learn.callbacks.append(_callback(after_backward=lambda learn: losses.append(learn.loss)))
    expect(train_epoch(learn), 0.25, call="train_epoch(learn)")
    require(all(isinstance(loss, float) for loss in losses), "`learn.loss` is not a `float`.")
    expect(losses, [0.0, 1.0], call="learn.loss at each after_backward")


@promise("collect_preds", "Joins the batches", hint="This model's output is its input.")
def joins_batches(collect_preds: Any) -> None:
    x, y = torch.tensor([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]), torch.tensor([1, 0, 1])
    got = collect_preds(Echo(), DataLoader(TensorDataset(x, y), batch_size=2))
    expect(got, (x, y), call="collect_preds(model, batches of x and y)")


@promise("collect_preds", "Runs in eval mode with gradients off", hint="These are two switches.")
def predicts_quietly(collect_preds: Any) -> None:
    model = Echo()
    collect_preds(model, loader_of(predicted=[0], labels=[0], batch_size=1))
    require("train" not in model.modes, "The model ran in train mode.")
    require(not model.built_graph, "Autograd recorded a graph.")


def worst_error(preds: torch.Tensor, targets: torch.Tensor) -> float:
    return (preds - targets).abs().max().item()


@promise(
    "compute_metrics",
    "Gives the loss and each metric as a `float`, by name",
    hint="The loss gives a tensor, and this metric gives a Python number.",
)
def names_its_results(compute_metrics: Any) -> None:
    preds, targets = torch.tensor([1.0, 5.0]), torch.tensor([1.0, 2.0])
    got = compute_metrics(preds, targets, F.l1_loss, [worst_error])
    call = "compute_metrics(preds, targets, F.l1_loss, [worst_error])"
    expect(got, {"valid_loss": 1.5, "worst_error": 3.0}, call=call)
    require(all(isinstance(value, float) for value in got.values()), "A value is not a `float`.")


def _build(learner_class: Any, *callbacks: Any) -> Any:
    parts = _learn()
    return learner_class(
        parts.dls, parts.model, F.mse_loss, parts.opt_func, [worst_error], callbacks
    )


@promise("Learner", "Keeps its callbacks in a list of its own", hint="They may come as a tuple.")
def owns_its_callbacks(learner_class: Any) -> None:
    parts = _learn()
    for given in ((), [_callback()]):
        kept = learner_class(
            parts.dls, parts.model, F.mse_loss, parts.opt_func, [], given
        ).callbacks
        require(isinstance(kept, list), f"`callbacks` is a `{type(kept).__name__}`.")
        require(kept is not given, "`callbacks` is the very list that was passed in.")


@promise("Learner", "Announces the events of the plan", hint="This is one epoch of two batches.")
def follows_the_plan(learner_class: Any) -> None:
    heard: list[str] = []
    _build(learner_class, _listener(lambda event, learn: heard.append(event))).fit(1, 0.25)
    expect(heard, [*EVENTS[:2], *BATCH_EVENTS * 2, *EVENTS[-2:]], call="the events of fit(1, 0.25)")


@promise(
    "Learner",
    "Has the results ready for `after_epoch`",
    hint="The two steps have losses 1 and 0.25, and leave every prediction 0.25 too low.",
)
def has_results(learner_class: Any) -> None:
    seen: list[Any] = []
    watcher = _callback(after_epoch=lambda learn: seen.append(learn.results))
    _build(learner_class, watcher).fit(1, 0.25)
    want = {"train_loss": 0.625, "valid_loss": 0.0625, "worst_error": 0.25}
    expect(seen, [want], call="learn.results at each after_epoch")


@promise(
    "Learner",
    "Stops when a callback asks, and `get_preds` uses the trained model",
    hint="This callback sets `should_stop` in the first epoch, when the weight has reached 0.75.",
)
def stops_when_asked(learner_class: Any) -> None:
    stopper = _callback(after_epoch=lambda learn: setattr(learn, "should_stop", True))
    learn = _build(learner_class, stopper)
    learn.fit(5, 0.25)
    expect(learn.get_preds(), (torch.full((2, 1), 0.75), torch.ones(2, 1)), call="get_preds()")


@promise(
    "MetricsLogger",
    "Keeps and logs a record of each epoch",
    hint="This learner fills in the same `results` dict for both epochs.",
)
def logs_records(logger_class: Any) -> None:
    logged: list[Any] = []
    logger, learn = logger_class(logged.append), _learn(results={})
    _tell(logger, learn, "before_fit")
    for epoch, loss in enumerate([0.5, 0.25]):
        learn.epoch, learn.results["valid_loss"] = epoch, loss
        _tell(logger, learn, "before_epoch", "after_epoch")
    want = [{"epoch": 1, "valid_loss": 0.5}, {"epoch": 2, "valid_loss": 0.25}]
    expect(logger.history, want, call="logger.history")
    expect(logged, want, call="what log was given")


@promise(
    "MetricsLogger",
    "Runs after ordinary callbacks",
    hint="Theirs is the default `order`. Which way makes a callback run later?",
)
def logs_last(logger_class: Any) -> None:
    order = logger_class().order
    require(order > 0, f"Its `order` is {order}.")


@promise(
    "LRSchedule",
    "Sets the rate of each step",
    hint="There are two epochs of two batches, `lr` is 0.25, and the factor is `1 - progress`.",
)
def sets_rates(schedule_class: Any) -> None:
    callback, learn, rates = schedule_class(lambda t: 1 - t), _learn(loss=1.0), []
    _tell(callback, learn, "before_fit")
    for learn.epoch in range(2):
        _tell(callback, learn, "before_epoch")
        for _ in range(2):
            _tell(callback, learn, "before_batch", "after_backward")
            rates.append(learn.opt.param_groups[0]["lr"])
            learn.opt.step()
            _tell(callback, learn, "after_batch")
    expect(rates, [0.25, 0.1875, 0.125, 0.0625], call="the learning rate of each step")


def _watch(callback: Any, name: str, values: list[float]) -> tuple[list[bool], float]:
    """`should_stop` after each epoch, and the final weight. In epoch n, from 1, the weight is n."""
    learn, flags = _learn(epochs=len(values)), []
    _tell(callback, learn, "before_fit")
    for epoch, value in enumerate(values):
        learn.epoch, learn.results = epoch, {name: value}
        nn.init.constant_(learn.model.weight, epoch + 1)
        _tell(callback, learn, "after_epoch")
        flags.append(bool(learn.should_stop))
    _tell(callback, learn, "after_fit")
    return flags, learn.model.weight.item()


@promise(
    "EarlyStoppingCallback",
    "Stops on a rising loss, and restores the best",
    hint="With `patience=2`, the second epoch is the best and the fourth is the second miss. "
    "If the stop is right and the weights are not: whose tensors did you keep?",
)
def stops_on_loss(callback_class: Any) -> None:
    losses = [0.9, 0.5, 0.7, 0.6]
    flags, weight = _watch(callback_class(patience=2), "valid_loss", losses)
    expect(flags, [False, False, False, True], call="should_stop after each of losses")
    expect(weight, 2.0, call="the epoch whose weights the model ends with")


@promise("EarlyStoppingCallback", "Knows which way is up", hint="A tie is a miss in either mode.")
def stops_on_accuracy(callback_class: Any) -> None:
    accuracies = [0.6, 0.8, 0.8]
    flags, _ = _watch(callback_class("accuracy", patience=1, mode="max"), "accuracy", accuracies)
    expect(flags, [False, False, True], call="should_stop after each of accuracies")
    with expect_error(ValueError, call='EarlyStoppingCallback(mode="highest")'):
        callback_class(mode="highest")
