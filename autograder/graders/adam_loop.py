"""Judge a shuffled Adam training loop from what a tiny model saw while it was trained."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from torchgrade.grader import assert_close, assert_number, fail, once

ADAM_DEFAULTS = {"betas": (0.9, 0.999), "eps": 1e-8, "weight_decay": 0, "amsgrad": False}

Run = dict[str, Any]


class Job(NamedTuple):
    """A problem for the spy: its weight begins at `start`, and an epoch's batches have `sizes`."""

    x: Tensor
    y: Tensor
    start: Tensor
    epochs: int
    lr: float
    sizes: list[int]

    @property
    def steps(self) -> int:
        return self.epochs * len(self.sizes)


def draw_job(samples: int, classes: int, epochs: int, lr: float, sizes: list[int]) -> Job:
    x, start = torch.randn(samples, 6), torch.randn(6, classes) / 2
    return Job(x, torch.arange(samples) % classes, start, epochs, lr, sizes)


def steep(job: Job) -> Job:
    """The same problem in other units: gradients that invite clipping, and a tiny rate."""
    return job._replace(x=job.x * 1e4, start=job.start / 1e4, lr=job.lr / 1e4)


def sure(job: Job) -> Job:
    """Each sample's loss is either exactly 0 or in the hundreds."""
    return job._replace(start=job.start * 500)


@once
def plain_job() -> Job:
    return draw_job(13, 2, epochs=3, lr=0.08, sizes=[4, 4, 4, 1])


def assert_batches(job: Job, run: Run) -> list[Tensor]:
    """Batches of the right sizes, in training mode. Gives each epoch's row numbers."""
    batches = _batches(job, run)
    if (sizes := [len(batch) for batch in batches]) != job.sizes * job.epochs:
        fail(
            f"{job.epochs} epochs, each with batches of {job.sizes}, gave {len(sizes)} batches"
            f" in all, starting with {sizes[:12]}.",
            "An epoch or the short last batch is left out, a batch is run twice, or the samples "
            "are cut up differently.",
        )
    orders = list(torch.cat(batches).view(job.epochs, -1))
    assert all(len(set(order.tolist())) == len(order) for order in orders), (
        "An epoch used some samples twice and others not at all."
    )
    assert all(run["modes"]), "The model, or a part of it, arrived in eval mode and trained in it."
    return orders


def assert_epochs(job: Job, run: Run) -> None:
    """Every epoch visits every sample once, in batches drawn afresh, in training mode."""
    groupings = {
        frozenset(frozenset(batch.tolist()) for batch in order.split(job.sizes))
        for order in assert_batches(job, run)
    }
    assert len(groupings) > 1, (
        "Every epoch had the same batches. Are the samples never shuffled, or shuffled only once?"
    )


def assert_losses_reported(job: Job, run: Run) -> None:
    batches, losses = _batches(job, run), run["losses"]
    if len(losses) != len(batches):
        fail(
            f"`on_step` was called {len(losses)} times for {len(batches)} batches.",
            "`on_step` is not called once for every batch.",
        )
    assert run["reported_after"] == list(range(1, len(batches) + 1)), (
        "`on_step` heard of a batch only after the next had begun."
    )
    for loss in losses:
        assert_number(
            loss, "A tensor keeps its whole graph alive.", what="the loss given to `on_step`"
        )
        assert isinstance(loss, float), f"`on_step` got a {type(loss).__name__}, not a float."
    scores, labels = run["scores"].double(), job.y[torch.cat(batches)]
    sizes = torch.tensor(run["sizes"])

    def batch_means(scores: Tensor) -> Tensor:
        each = F.cross_entropy(scores, labels, reduction="none")
        return torch.segment_reduce(each, "mean", lengths=sizes)

    assert_close(
        torch.tensor(losses, dtype=torch.float64),
        batch_means(scores),
        "Is it the right loss for what the model returns, neither rounded nor capped, and do the "
        "labels belong to these rows?",
        what="the losses given to `on_step`",
        rtol=1e-5,
        atol=1e-6 * (1 + scores.abs().max().item()),
        lookalikes={
            "The loss is summed over the batch.": lambda: batch_means(scores) * sizes,
            "A softmax is applied before a loss that has its own.": (
                lambda: batch_means(scores.softmax(-1))
            ),
        },
    )


def assert_settings(run: Run, rates: Sequence[float]) -> None:
    """What a short run's weights cannot show: the optimizer's settings, exactly, at each step."""
    for step, (groups, rate) in enumerate(zip(run["settings"], rates, strict=False)):
        for group in groups:
            if abs(group["lr"] - rate) > 1e-4 * rates[0]:
                fail(
                    f"Step {step} of {len(rates)} had the rate {group['lr']:.4g}, not {rate:.4g}.",
                    "The rate does not follow the statement: is the number of steps miscounted, "
                    "or is there a floor or a schedule of your own?",
                )
            for name, default in ADAM_DEFAULTS.items():
                assert group.get(name) == default, (
                    f"The optimizer's `{name}` is not Adam's default."
                )


def assert_adam_steps(
    job: Job, run: Run, rates: Sequence[float], other_rates: dict[str, Any]
) -> None:
    """The weight is where Adam takes it over the batches seen, at `rates[t]` in step t."""
    adam, epoch = partial(_adam, job, _batches(job, run)), len(job.sizes)
    assert_close(
        run["weight"],
        adam(rates),
        "Check the optimizer, its learning rate, the loss, and the order of the lines in a step. "
        "Nothing should be clipped or skipped.",
        what="the trained weight",
        atol=job.lr / 80,
        lookalikes={
            "The model did not change. Is there a step, with gradients still in place?": job.start,
            "Gradients are never cleared.": lambda: adam(rates, clear_every=job.steps),
            "Gradients are cleared only once an epoch.": lambda: adam(rates, clear_every=epoch),
            "A new optimizer each epoch forgets Adam's running averages.": (
                lambda: adam(rates, restart_every=epoch)
            ),
            "A new optimizer each step forgets Adam's running averages.": (
                lambda: adam(rates, restart_every=1)
            ),
            "The learning rate is Adam's default, not the one given.": (
                lambda: adam([rate * 1e-3 / job.lr for rate in rates])
            ),
            **{cause: partial(adam, other) for cause, other in other_rates.items()},
        },
    )


def _batches(job: Job, run: Run) -> list[Tensor]:
    """The row numbers in each batch that the model saw."""
    assert run["sizes"], "The model that was passed in was never run with gradients on."
    gaps, rows = torch.cdist(run["inputs"], job.x, p=torch.inf).min(-1)
    assert gaps.max() < 1e-5, "The model was given values that are not rows of the training data."
    return list(rows.split(run["sizes"]))


def _adam(
    job: Job,
    batches: list[Tensor],
    rates: Sequence[float],
    clear_every: int = 1,
    restart_every: int | None = None,
) -> Tensor:
    """Adam in float64 with the gradient in closed form, and the usual mistakes as options."""
    x, weight = job.x.double().numpy(), job.start.double().numpy()
    targets = F.one_hot(job.y).numpy()
    gradient = mean = square = np.zeros_like(weight)
    for step, (batch, rate) in enumerate(zip(batches, rates, strict=False)):
        rows = batch.numpy()
        scores = x[rows] @ weight
        odds = np.exp(scores - scores.max(1, keepdims=True))
        fresh = x[rows].T @ (odds / odds.sum(1, keepdims=True) - targets[rows]) / len(rows)
        gradient = fresh + gradient if step % clear_every else fresh
        age = step % (restart_every or job.steps) + 1
        mean = 0.9 * mean * (age > 1) + 0.1 * gradient
        square = 0.999 * square * (age > 1) + 0.001 * gradient**2
        spread = np.sqrt(square / (1 - 0.999**age)) + 1e-8
        weight = weight - rate * mean / (1 - 0.9**age) / spread
    return torch.from_numpy(weight)
