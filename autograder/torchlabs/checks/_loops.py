"""Models and data for checking loops, whose results can be worked out in one's head."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Echo(nn.Module):
    """Gives its input back as the scores, and notes how it was run."""

    def __init__(self) -> None:
        super().__init__()
        self.scale = nn.Parameter(torch.ones(()))
        self.modes: list[str] = []
        self.built_graph = False

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        scores = self.scale * x
        self.modes.append("train" if self.training else "eval")
        self.built_graph |= scores.requires_grad
        return scores


def loader_of(predicted: list[int], labels: list[int], batch_size: int) -> DataLoader:
    """Samples for which `Echo` predicts the given classes."""
    scores = F.one_hot(torch.tensor(predicted), 2).float()
    return DataLoader(TensorDataset(scores, torch.tensor(labels)), batch_size)


def label_as_loss(scores: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """Each sample's loss is its label. It can be sent backward, and teaches nothing."""
    return labels.float().mean() + 0 * scores.sum()


def one_weight() -> tuple[nn.Linear, torch.optim.SGD]:
    """The model `w * x` at w = 0. On squared error at x = 1, each step halves the error."""
    model = nn.Linear(1, 1, bias=False)
    nn.init.zeros_(model.weight)
    return model, torch.optim.SGD(model.parameters(), lr=0.25)
