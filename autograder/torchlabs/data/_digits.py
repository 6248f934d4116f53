"""Handwritten digits from MNIST."""

from __future__ import annotations

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from torchlabs.data._public import public_tables
from torchlabs.data._splits import as_splits, as_table, label_tensor
from torchlabs.data.arrays import SPLITS, decode_images, read_sample, scale_images

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict
    from pyarrow import Table
    from torch import Tensor

COLUMNS = ["image", "label"]
PUBLIC_SET = "ylecun/mnist"
CREDIT = "MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges (CC BY-SA 3.0)."


def load_digits(full: bool = False, *, folder: str | Path | None = None) -> DatasetDict:
    """4,000 MNIST digits in `train` and `validation` splits: a 28x28 `image` and its `label`.

    `full=True` downloads all 70,000, which adds a `test` split; `folder` names a copy of them.
    """
    from datasets import ClassLabel, Features, Image

    features = Features(image=Image(), label=ClassLabel(num_classes=10))
    if full or folder is not None:
        return as_splits(_full_tables(folder), features, CREDIT)
    tables = {split: _sample_table(split) for split in SPLITS}
    return as_splits(tables, features, f"A sample of {CREDIT}")


def digit_tensors(split: Dataset) -> tuple[Tensor, Tensor]:
    """Float32 images (N, 1, 28, 28) in [0, 1], and int64 labels (N,)."""
    table = as_table(split, COLUMNS)
    pixels = decode_images(image["bytes"] for image in table["image"].to_pylist())
    return scale_images(pixels), label_tensor(table)


def _full_tables(folder: str | Path | None) -> dict[str, Table]:
    """MNIST has no validation split, so the last 5,000 of its 60,000 training rows become one."""
    train, test = public_tables(PUBLIC_SET, folder, ("train", "test"), COLUMNS).values()
    kept = len(train) - len(train) // 12
    return {"train": train[:kept], "validation": train[kept:], "test": test}


def _sample_table(split: str) -> Table:
    import pyarrow

    pixels, labels = read_sample("digits", split)
    images = [{"bytes": _as_png(image), "path": None} for image in pixels]
    return pyarrow.table([images, labels], names=COLUMNS)


def _as_png(pixels: np.ndarray) -> bytes:
    from PIL import Image

    file = BytesIO()
    Image.fromarray(pixels).save(file, "PNG", compress_level=0)
    return file.getvalue()
