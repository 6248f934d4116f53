"""What the two training exercises are compared with: gradient descent in float64."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F

from torchgrade.grader import assert_close, assert_number, assert_tensor, fail, likely

from .probes import is_unchanged

ONE_STEP = "Each step is: scores for all rows, mean loss, backward, one update of size lr."
STEPPED_ON = "Each entry is the mean loss that its step was computed from."
SUMMED = "The loss is summed over the rows, not averaged."
NOT_TRAINED = "A parameter that was passed in did not change: the update never reaches it."
REMEMBERS = "The list outlives the call: is it made outside the function, or as a default argument?"
EVERY_STEP = "The loop must take and record every step as it is, even when the loss stands still."
NO_EXTRAS = "The loop clips, stops or adapts when numbers grow, or its softmax overflows."
ALL_ROWS = "The step leaves rows out, or uses the rate or the data of an earlier call."


def train_each(function, runs):
    """Runs with the same `build` train the same objects, as a second call in a notebook would."""
    built, seen, histories = {}, [], []
    for build, starts, x, y, lr, steps in runs:
        if build not in built:
            built[build] = build(function, starts)
        parameters, train = built[build]
        for parameter, start in zip(parameters, starts, strict=True):
            parameter.data, parameter.grad = start.clone(), None
        data = x.clone(), y.clone()
        losses = train(*data, lr, steps)
        seen.append(
            {
                "parameters": [parameter.data for parameter in parameters],
                "losses": losses,
                "old_list": any(losses is earlier for earlier in histories),
                "data_unchanged": all(map(is_unchanged, data, (x, y))),
            }
        )
        histories.append(losses)
    return seen


@dataclass
class Problem:
    """A small training run, and the runs that common mistakes give."""

    build: Callable  # in the sandbox: the tensors to train, and a call that trains them
    forward: Callable
    parameters: list
    x: torch.Tensor
    y: torch.Tensor
    lr: float
    steps: int

    def __post_init__(self):
        self.trained, self.losses = self.descend()

    @property
    def arguments(self):
        return self.build, self.parameters, self.x, self.y, self.lr, self.steps

    def descend(self, loss_fn=F.cross_entropy, clear=True, extra_steps=0):
        parameters = [p.double().requires_grad_() for p in self.parameters]
        optimizer, losses = torch.optim.SGD(parameters, lr=self.lr), []
        for _ in range(self.steps + extra_steps):
            loss = loss_fn(self.forward(self.x.double(), *parameters), self.y)
            loss.backward()
            optimizer.step()
            if clear:
                optimizer.zero_grad()
            losses.append(loss.item())
        return flat(parameters), torch.tensor(losses)

    def assert_trained(self, parameters):
        for got, start in zip(parameters, self.parameters, strict=True):
            assert_tensor(got, ONE_STEP, shape=tuple(start.shape), what="a trained parameter")
            if torch.equal(got, start):
                fail(f"The parameter of shape {tuple(start.shape)} never moved.", NOT_TRAINED)
        lookalikes = {
            cause: lambda mistake=mistake: self.descend(**mistake)[0]
            for cause, mistake in MISTAKES.items()
        }
        what = "the trained parameters"
        assert_close(flat(parameters), self.trained, ONE_STEP, lookalikes=lookalikes, what=what)

    def assert_losses(self, losses):
        assert isinstance(losses, list), "The result is not a list with one loss for each step."
        assert len(losses) == self.steps, f"{self.steps} steps gave {len(losses)} losses."
        for loss in losses:
            cause = "A tensor in the history can keep its whole graph alive."
            assert_number(loss, cause, what="a loss in the list")
        # After a wrong step the losses can go anywhere, so only the first tells these apart.
        lookalikes = {
            SUMMED: self.losses[0] * len(self.y),
            "Each loss is measured after its update, not before.": self.losses[1],
        }
        first = self.losses[0].item()
        assert_close(losses[0], first, STEPPED_ON, lookalikes=lookalikes, what="the first loss")
        assert_close(torch.tensor(losses), self.losses, STEPPED_ON, what="the losses")

    def assert_followed(self, seen, name, cause):
        """For a special run, once the ordinary one has shown the loop itself to be right."""
        losses = seen["losses"]
        if not isinstance(losses, list) or len(losses) != self.steps:
            fail(f"With {name}, the result is not a list of {self.steps} losses.", cause)
        for loss in losses:
            assert_number(loss, cause, what=f"a loss with {name}")
        assert_close(torch.tensor(losses), self.losses, cause, what=f"the losses with {name}")
        what = f"the parameters trained with {name}"
        assert_close(flat(seen["parameters"]), self.trained, cause, what=what)


def special_runs(build, forward, weight_shape):
    """By name: a problem with one feature and two classes, and the likely cause of a failure."""

    def problem(x, y, lr, steps):
        parameters = [torch.tensor([0.005, -0.005]).view(weight_shape), torch.zeros(2)]
        return Problem(build, forward, parameters, x, y, lr, steps)

    # The loss of this row is nearly 0, and its gradient is not.
    fitted = torch.tensor([[1e3]]), torch.tensor([0])
    # Every softmax here is saturated, so the loss leaps about without magnifying rounding errors.
    huge = 2e4 * (1 + 0.1 * torch.rand(3, 1)), torch.tensor([0, 1, 1])
    many = 3 * torch.randn(1030, 1), torch.randint(2, (1030,))
    return {
        "one row and a rate of 0": (problem(*fitted, lr=0.0, steps=12), EVERY_STEP),
        "many rows, on a later call": (problem(*many, lr=0.7, steps=1), ALL_ROWS),
        "large features and a rising loss": (problem(*huge, lr=2.0, steps=3), NO_EXTRAS),
    }


def assert_special_runs(answer, runs):
    with (
        likely("A frozen or unused parameter has None for a gradient.", when="NoneType"),
        likely("The loop assumes something about the data, the steps or an earlier call."),
    ):
        results = answer.probe(train_each, [problem.arguments for problem, _ in runs.values()])
    if any(seen["old_list"] for seen in results):
        fail("A second call returned the first call's list.", REMEMBERS)
    for (name, (problem, cause)), seen in zip(runs.items(), results, strict=True):
        if isinstance(seen["losses"], list) and len(seen["losses"]) > problem.steps + 1:
            fail(f"A later call gave {len(seen['losses'])} losses, too many.", REMEMBERS)
        problem.assert_followed(seen, name, cause)


def flat(parameters):
    return torch.cat([p.detach().flatten() for p in parameters])


MISTAKES = {
    "The gradients of earlier steps are never cleared, so they add up.": {"clear": False},
    "The loop takes one step too few.": {"extra_steps": -1},
    "The loop takes one step too many.": {"extra_steps": 1},
    "The scores go through a softmax before a loss that applies one itself.": {
        "loss_fn": lambda scores, y: F.cross_entropy(scores.softmax(-1), y)
    },
    "The raw scores are treated as if they were log-probabilities.": {"loss_fn": F.nll_loss},
    "The loss is given probabilities, not their logarithms.": {
        "loss_fn": lambda scores, y: F.nll_loss(scores.softmax(-1), y)
    },
    SUMMED: {"loss_fn": lambda scores, y: F.cross_entropy(scores, y, reduction="sum")},
}
