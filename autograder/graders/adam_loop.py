"""Judge a shuffled Adam training loop from what a tiny model saw while it was trained."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from torchgrade.grader import assert_close, assert_number, fail, once

SAMPLES, BATCH_SIZE, EPOCHS, LR = 13, 4, 3, 0.08
BATCH_SIZES = [4, 4, 4, 1]
STEPS = EPOCHS * len(BATCH_SIZES)

Run = dict[str, Any]


class Spy(nn.Module):
    """One linear map that records each call made with gradients on. It starts in eval mode."""

    def __init__(self, weight: Tensor, *, log_probabilities: bool) -> None:
        super().__init__()
        self.weight = nn.Parameter(weight.clone())
        self.log_probabilities = log_probabilities
        self.calls: list[tuple[Tensor, Tensor, bool]] = []
        self.eval()

    def forward(self, x: Tensor) -> Tensor:
        scores = x.flatten(1) @ self.weight
        if torch.is_grad_enabled():
            self.calls.append((x.detach().flatten(1).clone(), scores.detach(), self.training))
        return scores.log_softmax(-1) if self.log_probabilities else scores

    def report(self, losses: list[Any]) -> Run:
        inputs, scores, modes = ([call[part] for call in self.calls] for part in range(3))
        return {
            "inputs": inputs,
            "scores": scores,
            "modes": modes,
            "final_mode": self.training,
            "weight": self.weight.detach(),
            "losses": losses,
        }


@once
def problem() -> tuple[Tensor, Tensor, Tensor]:
    """Inputs, labels and the starting weight."""
    return torch.randn(SAMPLES, 6), torch.arange(SAMPLES) % 2, torch.randn(6, 2) / 2


def assert_epochs(run: Run) -> None:
    """Every epoch visits every sample once, in batches drawn afresh, in training mode."""
    batches = _batches(run)
    if [len(batch) for batch in batches] != BATCH_SIZES * EPOCHS:
        fail(
            f"{EPOCHS} epochs of {SAMPLES} samples in batches of {BATCH_SIZE} gave batches of "
            f"{[len(batch) for batch in batches]}.",
            "An epoch or the short last batch is left out, or a batch is run twice.",
        )
    orders = torch.cat(batches).view(EPOCHS, SAMPLES)
    assert (orders.sort().values == torch.arange(SAMPLES)).all(), (
        "An epoch used some samples twice and others not at all."
    )
    groupings = {
        frozenset(frozenset(batch.tolist()) for batch in order.split(BATCH_SIZE))
        for order in orders
    }
    assert len(groupings) > 1, (
        "Every epoch had the same batches. Are the samples never shuffled, or shuffled only once?"
    )
    assert all(run["modes"]), "The model arrived in eval mode, and was trained in it."


def assert_losses_reported(run: Run) -> None:
    _, y, _ = problem()
    batches, losses = _batches(run), run["losses"]
    if len(losses) != len(batches):
        fail(
            f"`on_step` was called {len(losses)} times for {len(batches)} batches.",
            "`on_step` is not called once for every batch.",
        )
    for loss in losses:
        assert_number(
            loss, "A tensor keeps its whole graph alive.", what="the loss given to `on_step`"
        )
    pairs = [
        (scores.double(), y[rows]) for scores, rows in zip(run["scores"], batches, strict=True)
    ]
    want = torch.stack([F.cross_entropy(*pair) for pair in pairs])
    assert_close(
        torch.tensor(losses, dtype=torch.float64),
        want,
        "Is it the right loss for what the model returns, and do the labels belong to these rows?",
        what="the losses given to `on_step`",
        lookalikes={
            "The loss is summed over the batch.": want * torch.tensor([len(b) for b in batches]),
            "A softmax is applied before a loss that has its own.": lambda: torch.stack(
                [F.cross_entropy(scores.softmax(-1), labels) for scores, labels in pairs]
            ),
        },
    )


def assert_adam_steps(run: Run, rates: Sequence[float], other_rates: dict[str, Any]) -> None:
    """The weight is where Adam takes it over the batches seen, at `rates[t]` in step t."""
    batches, epoch = _batches(run), len(BATCH_SIZES)
    assert_close(
        run["weight"],
        _adam(batches, rates),
        "Check the optimizer, its learning rate, the loss, and the order of the lines in a step.",
        what="the trained weight",
        atol=1e-3,
        lookalikes={
            "The model did not change. Is there a step, with gradients still in place?": (
                problem()[2]
            ),
            "Gradients are never cleared.": lambda: _adam(batches, rates, clear_every=STEPS),
            "Gradients are cleared only once an epoch.": (
                lambda: _adam(batches, rates, clear_every=epoch)
            ),
            "A new optimizer each epoch forgets Adam's running averages.": (
                lambda: _adam(batches, rates, restart_every=epoch)
            ),
            "A new optimizer each step forgets Adam's running averages.": (
                lambda: _adam(batches, rates, restart_every=1)
            ),
            "The learning rate is Adam's default, not the one given.": (
                lambda: _adam(batches, [rate * 1e-3 / LR for rate in rates])
            ),
            **{cause: lambda r=other: _adam(batches, r) for cause, other in other_rates.items()},
        },
    )


def _batches(run: Run) -> list[Tensor]:
    """The row numbers in each batch that the model saw."""
    assert run["inputs"], "The model that was passed in was never run with gradients on."
    x, seen = problem()[0], torch.cat(run["inputs"])
    gaps, rows = (seen[:, None] - x).abs().amax(-1).min(-1)
    assert gaps.max() < 1e-5, "The model was given values that are not rows of the training data."
    return list(rows.split([len(batch) for batch in run["inputs"]]))


def _adam(
    batches: list[Tensor], rates: Sequence[float], clear_every: int = 1, restart_every: int = STEPS
) -> Tensor:
    """Adam in float64 with the gradient in closed form, and the usual mistakes as options."""
    x, y, weight = problem()
    x, weight, targets = x.double(), weight.double(), F.one_hot(y)
    gradient = mean = square = torch.zeros_like(weight)
    for step, (rows, rate) in enumerate(zip(batches, rates, strict=False)):
        fresh = x[rows].T @ ((x[rows] @ weight).softmax(-1) - targets[rows]) / len(rows)
        gradient = fresh + gradient if step % clear_every else fresh
        age = step % restart_every + 1
        mean = 0.9 * mean * (age > 1) + 0.1 * gradient
        square = 0.999 * square * (age > 1) + 0.001 * gradient**2
        spread = (square / (1 - 0.999**age)).sqrt() + 1e-8
        weight = weight - rate * mean / (1 - 0.9**age) / spread
    return weight
