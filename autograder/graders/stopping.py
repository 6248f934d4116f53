"""The early-stopping rule, and a model whose state tells which epoch it is from."""

import math
import random

from torch import nn

from torchgrade.grader import fail

NAN, INF = math.nan, math.inf


class Stamped(nn.BatchNorm1d):
    """Parameters and buffers that all hold one number, written in place as training would."""

    def __init__(self):
        super().__init__(1)

    def stamp(self, number):
        for tensor in self.state_dict().values():
            tensor.fill_(number)

    def read(self):
        return {name: tensor.item() for name, tensor in self.state_dict().items()}


def follow_rule(losses, patience, min_delta):
    """Whether to stop after each loss, and the number, from 1, of the epoch with the best."""
    verdicts, best, best_epoch = [], INF, 0
    for epoch, loss in enumerate(losses, start=1):
        if best - loss > min_delta:
            best, best_epoch = loss, epoch
        verdicts.append(epoch - best_epoch >= patience)
    return verdicts, best_epoch


def random_script():
    """A noisy descent, cut at its stop, as (losses, patience, min_delta). Eighths are exact."""
    patience, min_delta = random.randint(1, 4), random.choice([0.0, 0.125, 0.25])
    losses = [random.randint(-8, 24) / 8]
    while len(losses) < 10 and not follow_rule(losses, patience, min_delta)[0][-1]:
        losses.append(losses[-1] + random.randint(-4, 2) / 8)
    return losses, patience, min_delta


def assert_verdicts(got, want, situation, cause):
    for epoch, (said, due) in enumerate(zip(got, want, strict=True), start=1):
        if said != due:
            fail(f"{situation}, it {'stopped' if said else 'went on'} at epoch {epoch}.", cause)


def assert_restored(state, best_epoch, latest):
    """`state` is from the best epoch, where the model had since been stamped `latest`."""
    parameters = {state["weight"], state["bias"]}
    if parameters == {latest}:
        fail(
            "The model kept its latest weights.",
            "Either nothing is loaded, or the saved state shares its tensors with the model.",
        )
    if parameters != {best_epoch}:
        fail(
            f"The weights are from epoch {state['weight']:g}, but the best was {best_epoch}.",
            "The state should be saved when, and only when, an epoch beats the best.",
        )
    assert set(state.values()) == {best_epoch}, (
        "The parameters came back but not the buffers, such as batch normalisation's statistics."
    )
