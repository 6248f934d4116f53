"""Unusual batches and losses, and a model on which any loop's outcome is a simple sum.

Everything here may travel to the sandbox. The cases and their outcomes are in `odd_checks`.
"""

from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

STRIDE = 0.125


class Case(NamedTuple):
    """Data cut into batches of `sizes`, and the likely cause if a loop fails on them."""

    cause: str
    x: torch.Tensor
    y: torch.Tensor
    sizes: tuple
    scale: float = 1.0
    offset: float = 0.0
    epochs: int = 1
    mixed_modes: bool = False

    def batches(self):
        return [slice(*ends) for ends in pairwise(accumulate(self.sizes, initial=0))]

    def loader(self):
        samples = TensorDataset(self.x, self.y)
        if sum(self.sizes) < len(samples):
            return DataLoader(samples, self.sizes[0], drop_last=True)
        return DataLoader(samples, batch_size=None, sampler=self.batches())

    def loss_fn(self, scores, y):
        require_like(y, self.y, "loss")
        return self.scale * (scores[:, 0].mean() + y.mean(dtype=scores.dtype)) + self.offset

    def optimizer(self, parameters, lr=STRIDE):
        """Each step adds `lr` to the weight of `Picky`, which raises a loss of positive scale."""
        return torch.optim.SGD(parameters, lr=lr / abs(self.scale), maximize=self.scale > 0)


def require_like(batch, data, who):
    if batch.dtype != data.dtype or batch.shape[1:] != data.shape[1:]:
        raise TypeError(f"this {who} takes {data.dtype} samples of shape {tuple(data.shape[1:])}")


class Picky(nn.Module):
    """Scores are the inputs plus one weight, in reverse order in train mode.

    It starts in the mode that the loop should use. With `mixed_modes` it has inner layers that
    start in the other one, and its scores are spoilt while any two layers disagree.
    """

    def __init__(self, case, training):
        super().__init__()
        self.case, self.training, self.layers = case, training, [self]
        self.weight = nn.Parameter(torch.zeros((), dtype=torch.result_type(case.x, 1.0)))
        if case.mixed_modes:
            self.block = inner_layers().train(not training)
            self.layers = list(self.modules())

    def forward(self, x):
        require_like(x, self.case.x, "model")
        scores = x.reshape(len(x), -1) + self.weight
        if any(layer.training != self.training for layer in self.layers):
            return scores.roll(1, 1) + 9
        return scores.flip(1) if self.training else scores


def inner_layers():
    return nn.Sequential(nn.Dropout(), nn.BatchNorm1d(1, affine=False))


def each_case(answer, probe, cases):
    return [probe(answer, case) for case in cases]
