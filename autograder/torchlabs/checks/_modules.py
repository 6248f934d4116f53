"""What the public checks of several labs ask of an `nn.Module`."""

import torch
from torch import Tensor, nn

from torchlabs.checking import require


def require_parameters(model: nn.Module, x: Tensor, count: int) -> None:
    model(x)  # a lazy layer has no size before its first batch
    found = sum(parameter.numel() for parameter in model.parameters())
    require(found == count, f"`parameters()` holds {found:,} numbers, not {count:,}.")


def is_random(model: nn.Module, x: Tensor) -> bool:
    return not torch.allclose(model(x), model(x))
