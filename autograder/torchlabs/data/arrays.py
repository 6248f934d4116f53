"""The bundled samples without `datasets`, for code that cannot afford to import it."""

from __future__ import annotations

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from torch import Tensor

SPLITS = ("train", "validation")


def read_sample(
    name: str, split: str, folder: Path = Path(__file__).parent
) -> tuple[np.ndarray, np.ndarray]:
    """Inputs and int64 labels. Jets are float32 (N, 20) and digits are uint8 (N, 28, 28)."""
    with np.load(folder / f"{name}_{split}.npz") as arrays:
        return arrays["x"], arrays["y"].astype(np.int64)


def decode_images(files: Iterable[bytes]) -> np.ndarray:
    from PIL import Image

    return np.array([np.asarray(Image.open(BytesIO(file))) for file in files], dtype=np.uint8)


def scale_images(pixels: np.ndarray) -> Tensor:
    """uint8 (N, 28, 28) to float32 (N, 1, 28, 28) in [0, 1]."""
    import torch

    return torch.from_numpy(pixels).reshape(len(pixels), 1, 28, 28).float().div_(255)
