"""A learner with just the attributes in the lab's table, and callbacks that listen to one."""

from collections import namedtuple
from functools import partial
from types import SimpleNamespace

import torch
import torch.nn.functional as F
from torch.utils.data import DataLoader

BATCH_EVENTS = ["before_batch", "after_backward", "after_batch"]
EVENTS = ["before_fit", "before_epoch", *BATCH_EVENTS, "after_epoch", "after_fit"]

Loaders = namedtuple("Loaders", ["train", "valid"])


def pretend_learner(model, train=None, lr=0.1, **attributes):
    """By default an epoch has three batches, the last one short, and validation has two."""
    train = DataLoader(range(7), batch_size=3) if train is None else train
    defaults = {
        "dls": Loaders(train, DataLoader(range(10), batch_size=5)),
        "model": model,
        "loss_fn": F.cross_entropy,
        "opt_func": torch.optim.SGD,
        "metrics": [],
        "callbacks": [],
        "opt": torch.optim.SGD(model.parameters(), lr=lr),
        "lr": lr,
        "epochs": 1,
        "epoch": 0,
        "should_stop": False,
    }
    return SimpleNamespace(**(defaults | attributes))


def listener(hear, order=0):
    """A callback that calls `hear(event, learn)` at every event."""
    return SimpleNamespace(order=order, **{event: partial(hear, event) for event in EVENTS})


def listeners(hear):
    """Callbacks that call `hear(event, learn, in_order)`, which tells if `order` was heeded."""
    waiting = []

    def hear_second(event, learn):
        hear(event, learn, waiting == [event])
        waiting.clear()

    first = listener(lambda event, learn: waiting.append(event), -1)
    return [listener(hear_second), SimpleNamespace(order=0), first]


def tell(callback, learn, *events):
    for event in events:
        getattr(callback, event, lambda learn: None)(learn)


def tell_all(learn, event):
    for order in sorted({callback.order for callback in learn.callbacks}):
        for callback in learn.callbacks:
            if callback.order == order:
                tell(callback, learn, event)


def pretend_fit(callback, learn, epochs, on_step=lambda: None):
    """Takes a callback through a fit, pausing before `after_epoch` for the caller's results."""
    learn.epochs, learn.should_stop, learn.callbacks = epochs, False, [callback]
    tell(callback, learn, "before_fit")
    for learn.epoch in range(epochs):
        tell(callback, learn, "before_epoch")
        for _ in range(len(learn.dls.train)):
            tell(callback, learn, "before_batch")
            learn.loss = 1.0
            tell(callback, learn, "after_backward")
            on_step()
            tell(callback, learn, "after_batch")
        yield learn.epoch
        tell(callback, learn, "after_epoch")
        if learn.should_stop:
            break
    tell(callback, learn, "after_fit")
