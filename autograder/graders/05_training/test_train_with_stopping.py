from torchgrade.grader import fail, weight

from ..stopping import Stamped

LOSSES = [0.9, 0.6, 0.59, 0.7, 0.65, 0.8, 0.3]


class ScriptedStopper:
    """Stops and restores at set epochs, whatever the losses, as a large `min_delta` might."""

    def __init__(self, stop_at, best):
        self.stop_at, self.best, self.shown = stop_at, best, []

    def update(self, loss, model):
        self.shown.append((float(loss), model.read()["weight"]))
        return len(self.shown) >= self.stop_at

    def restore(self, model):
        model.stamp(min(self.best, len(self.shown)))


def train(train_with_stopping, stop_at, best, max_epochs):
    model, stopper, started_from = Stamped(), ScriptedStopper(stop_at, best), []
    model.stamp(0)

    def run_epoch():
        started_from.append(model.read()["weight"])
        model.stamp(len(started_from))
        return LOSSES[(len(started_from) - 1) % len(LOSSES)]

    losses = train_with_stopping(model, run_epoch, stopper, max_epochs)
    final = model.read()["weight"]
    return {"losses": losses, "started_from": started_from, "shown": stopper.shown, "final": final}


def assert_ran(run, epochs, cause):
    if len(run["started_from"]) != epochs:
        fail(f"{len(run['started_from'])} epochs ran, where {epochs} should have.", cause)
    assert run["started_from"] == list(range(epochs)), (
        "The model was set back between epochs, so training did not go on from where it was."
    )
    assert run["shown"] == list(zip(LOSSES, range(1, epochs + 1), strict=False)), (
        "The stopper should be shown each epoch's loss once, with the model as that epoch left it."
    )
    if run["losses"] != LOSSES[:epochs]:
        fail(
            f"It returned {run['losses']} for the losses {LOSSES[:epochs]}.",
            "The list should hold every epoch's loss, the last one included.",
        )


@weight(2)
def test_stops(answer):
    """Stops when told to, and returns every loss"""
    cause = "The loop should end as soon as the stopper says so, and each epoch runs once."
    assert_ran(answer.probe(train, stop_at=5, best=2, max_epochs=7), 5, cause)


def test_max_epochs(answer):
    """Runs no more than `max_epochs`"""
    for epochs in (4, 1):
        run = answer.probe(train, stop_at=7, best=2, max_epochs=epochs)
        assert_ran(run, epochs, "With no stop, `max_epochs` epochs should run.")


@weight(2)
def test_restores(answer):
    """Leaves the model at the stopper's best, however the loop ends"""
    assert answer.probe(train, stop_at=5, best=2, max_epochs=7)["final"] == 2, (
        "After an early stop, the model was not in the state that the stopper holds as the best."
    )
    assert answer.probe(train, stop_at=7, best=2, max_epochs=4)["final"] == 2, (
        "When the epochs ran out before any stop, the best state was not restored."
    )
