import math

from torch import nn

from torchgrade.grader import builds_on, fail, weight

LOSSES = [0.9, 0.6, 0.59, 0.7, 0.65, 0.8, 0.3]
UNUSUAL = [1 / 3, math.nan, 0.0, -1e-12, math.inf, 1e30, *[2.0] * 110, -5.0]

# Each is (losses, the epoch at which the stopper says stop, its best epoch, max_epochs).
SCRIPTS = {
    "stopped": (LOSSES, 5, 2, 7),
    "stopped at once": (LOSSES, 1, 1, 7),
    "stopped at the end": (LOSSES, 4, 2, 4),
    "ran out": (LOSSES, 7, 2, 4),
    "one epoch": (LOSSES, 7, 2, 1),
    "last is lowest": (LOSSES, 7, 2, 3),
    "unusual": (UNUSUAL, 999, 1, len(UNUSUAL)),
}


class ScriptedStopper:
    """Stops and restores at set epochs, whatever the losses, as a large `min_delta` might."""

    def __init__(self, stop_at, best):
        self.stop_at, self.best, self.shown = stop_at, best, []

    def update(self, loss, model):
        self.shown.append((float(loss), model.weight.item()))
        return len(self.shown) >= self.stop_at

    def restore(self, model):
        model.weight.data.fill_(min(self.best, len(self.shown)))


def train(train_with_stopping, losses, stop_at, best, max_epochs):
    """The model's one weight is the number of the epoch that it is from."""
    model, stopper, started_from = nn.PReLU(init=0.0), ScriptedStopper(stop_at, best), []

    def run_epoch():
        started_from.append(model.weight.item())
        model.weight.data.fill_(len(started_from))
        return losses[(len(started_from) - 1) % len(losses)]

    result = train_with_stopping(model, run_epoch, stopper, max_epochs)
    final = model.weight.item()
    return {"losses": result, "started_from": started_from, "shown": stopper.shown, "final": final}


def train_each(train_with_stopping):
    return {name: train(train_with_stopping, *script) for name, script in SCRIPTS.items()}


def are_same(got, losses):
    if not isinstance(got, list) or not all(isinstance(loss, float) for loss in got):
        return False
    return [loss.hex() for loss in got] == [loss.hex() for loss in losses]  # NaN equals NaN


def assert_ran(answer, name, cause):
    run, (losses, stop_at, _, max_epochs) = answer.shared(train_each)[name], SCRIPTS[name]
    epochs = min(stop_at, max_epochs)
    if len(run["started_from"]) != epochs:
        fail(f"{len(run['started_from'])} epochs ran, where {epochs} should have.", cause)
    assert run["started_from"] == list(range(epochs)), (
        "The model was set back between epochs, so training did not go on from where it was."
    )
    shown, states = ([pair[part] for pair in run["shown"]] for part in (0, 1))
    assert are_same(shown, losses[:epochs]) and states == list(range(1, epochs + 1)), (
        "The stopper should be shown each epoch's loss once, with the model as that epoch left it."
    )
    if not are_same(run["losses"], losses[:epochs]):
        fail(
            f"After {epochs} epochs, it did not return the list of their {epochs} losses.",
            "The list should hold every loss of this call as it is, the last one included.",
        )


@weight(3)
def test_stops(answer):
    """Stops when told to, and returns every loss"""
    cause = "The loop should end as soon as the stopper says so, and each epoch runs once."
    for name in ("stopped", "stopped at once", "stopped at the end"):
        assert_ran(answer, name, cause)


@weight(2)
def test_max_epochs(answer):
    """Runs no more than `max_epochs`"""
    for name in ("ran out", "one epoch"):
        assert_ran(answer, name, "With no stop, `max_epochs` epochs should run.")


@builds_on(test_stops, test_max_epochs)
def test_unusual_losses(answer):
    """Leaves it to the stopper to judge the losses"""
    cause = "Only the stopper and `max_epochs` end the loop, not a NaN, a zero or a plateau."
    assert_ran(answer, "unusual", cause)


@weight(4)
def test_restores(answer):
    """Leaves the model at the stopper's best, however the loop ends"""
    runs = answer.shared(train_each)
    for name, complaint in {
        "stopped": "After an early stop, the model was not in the stopper's best state.",
        "ran out": "When the epochs ran out before any stop, the best state was not restored.",
        "stopped at the end": "After a stop in the last epoch, the best state was not restored.",
        "last is lowest": "The lowest loss need not be the stopper's best: it has a `min_delta`.",
    }.items():
        assert runs[name]["final"] == 2, complaint
