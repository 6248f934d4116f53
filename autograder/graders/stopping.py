"""The early-stopping rule, and a model whose state tells which epoch it is from."""

import math
import random

import torch
from torch import nn

from torchgrade.grader import fail

NAN, INF = math.nan, math.inf


# Added to a stamp, so that a copy in a narrower dtype shows.
FINE_PRINT = {torch.int64: 0, torch.float32: 2**-14, torch.float64: 2**-40}

# Each is (losses, patience, the likely cause if it goes wrong), with no `min_delta`.
EXTREMES = [
    ([1e300, 1e299, 1e300], 1, "The first finite value should beat the best, however large."),
    ([1e-300, 1e-301, 1e-301], 1, "However small a gain is, it counts. Is there a tolerance?"),
    ([0.1, 0.1], 1, "A tie is taken for a gain. Is the best kept at lower precision?"),
    ([0.7, 0.7 - 1e-13, 0.7], 1, "A gain too small for float32 still counts."),
    ([0.5, 1e9, 0.4, *[0.6] * 12], 12, "Only `patience` misses in a row end the wait."),
]


class Stamped(nn.BatchNorm1d):
    """Parameters and buffers that all hold one number, written in place as training would."""

    def __init__(self):
        super().__init__(1)
        self.bias.requires_grad_(False)
        self.running_var = self.running_var.double()
        self.inner = nn.PReLU()

    def stamp(self, number):
        for tensor in self.state_dict().values():
            tensor.fill_(number + FINE_PRINT[tensor.dtype])

    def read(self):
        state = self.state_dict().items()
        return {name: one.item() - FINE_PRINT.get(one.dtype, 0.5) for name, one in state}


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
    assert all(value % 1 == 0 for value in state.values()), (
        "The state came back slightly changed. Was it copied into another dtype?"
    )
    if state["weight"] == latest != best_epoch:
        fail(
            "The model kept its latest weights.",
            "Either nothing is loaded, or the saved state shares its tensors with the model.",
        )
    if state["weight"] != best_epoch:
        fail(
            f"The weights are from epoch {state['weight']:g}, but the best was {best_epoch}.",
            "The state should be saved when, and only when, an epoch beats the best.",
        )
    assert state["bias"] == state["inner.weight"] == best_epoch, (
        "A frozen parameter, or that of an inner layer, did not come back with the others."
    )
    assert set(state.values()) == {best_epoch}, (
        "The parameters came back but not the buffers, such as batch normalisation's statistics."
    )
