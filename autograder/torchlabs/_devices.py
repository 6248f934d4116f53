"""Where to train."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def pick_device() -> "torch.device":
    """A CUDA GPU if there is one, else the CPU.

    Apple's `mps` is passed over: it has no float64, and models this small run faster on its CPU.
    """
    import torch

    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
