"""What the two training exercises are compared with: gradient descent in float64."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F

from torchgrade.grader import assert_close, assert_number, assert_tensor, fail

ONE_STEP = "Each step is: scores for all rows, mean loss, backward, one update of size lr."
STEPPED_ON = "Each entry is the mean loss that its step was computed from."
SUMMED = "The loss is summed over the rows, not averaged."
NOT_TRAINED = "A parameter that was passed in did not change: the update never reaches it."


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
