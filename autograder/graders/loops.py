"""A toy problem for graders of training and validation loops, watched from inside `forward`.

Everything here may travel to the sandbox. What the loops should give is in `loop_checks`.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

FEATURES, CLASSES = 5, 3
ROW_SCALE = 16


class Problem(NamedTuple):
    """Samples that carry their row number in column 0, and a linear model's flat weights."""

    x: torch.Tensor
    y: torch.Tensor
    weights: torch.Tensor

    def loader(self, rows, device, **options):
        return DataLoader(
            TensorDataset(self.x[rows].to(device), self.y[rows].to(device)), **options
        )


class Toy(nn.Module):
    """A linear model that notes each forward pass, and whether a gradient came back through it.

    Hooks would miss an answer that calls `forward` itself. `note` is a list's `append`, which a
    deep copy of the model shares.
    """

    def __init__(self, weights, note):
        super().__init__()
        self.note = note
        self.layer = nn.Linear(FEATURES, CLASSES)
        nn.utils.vector_to_parameters(weights.clone(), self.parameters())

    def forward(self, x):
        scores = self.layer(x)
        seen = {
            "rows": [round(value * ROW_SCALE) for value in x[:, 0].tolist()],
            "training": self.layer.training,
            "graph": scores.requires_grad,
            "weights": self.flat_weights(),
            "stepped": False,
        }
        self.note(seen)
        if scores.requires_grad:
            scores.register_hook(lambda gradient: seen.update(stepped=True))
        return scores

    def flat_weights(self):
        return [*self.layer.weight.flatten().tolist(), *self.layer.bias.tolist()]

    def can_train(self):
        return torch.is_grad_enabled() and all(one.requires_grad for one in self.parameters())


def unusual_loss(scores, targets):
    """A batch mean that no built-in loss gives, and that takes no `reduction`."""
    return F.cross_entropy(scores, targets) + 0.1 * scores.square().mean()


class Elsewhere(nn.Module):
    """A model on the `meta` device, which stands for a GPU, noting what fails to follow it."""

    def __init__(self, note):
        super().__init__()
        self.note = note
        self.weight = nn.Parameter(torch.empty(CLASSES, FEATURES, device="meta"))

    def forward(self, x):
        if not x.is_meta:
            self.note("The inputs were not moved to the model's device.")
        return torch.empty(len(x), CLASSES, device="meta", requires_grad=True)

    def loss_fn(self, scores, targets):
        if scores.device != targets.device:
            self.note("The labels were not on the same device as the model's output.")
        return torch.ones((), requires_grad=True)

    def _apply(self, *args, **kwargs):
        try:
            return super()._apply(*args, **kwargs)
        except NotImplementedError:
            self.note("The model was moved off its own device.")
            raise


def device_faults(run):
    """What goes astray in `run(model, loader)`. What `meta` cannot compute is no fault."""
    faults = []
    samples = TensorDataset(torch.zeros(2, FEATURES), torch.zeros(2, dtype=torch.int64))
    try:
        run(Elsewhere(faults.append), DataLoader(samples, batch_size=2))
    except Exception as error:
        if "expected device" in str(error) or "same device" in str(error):
            faults.append("Tensors on two devices met in one operation.")
    return faults
