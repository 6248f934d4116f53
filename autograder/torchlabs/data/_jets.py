"""Top-quark and QCD jets, each described by 20 numbers."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from torchlabs.data._public import public_tables
from torchlabs.data._splits import as_splits, as_table, label_tensor
from torchlabs.data.arrays import SPLITS, read_sample

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict
    from pyarrow import Table
    from torch import Tensor

JET_FEATURES = ["pT", "mass", *(f"tau_{n}_{beta}" for n in range(1, 7) for beta in (0.5, 1, 2))]
JET_CLASSES = ["QCD", "top"]
COLUMNS = [*JET_FEATURES, "label"]
PUBLIC_SET = "dl4phys/top_tagging_nsubjettiness"


def load_jets(full: bool = False, *, folder: str | Path | None = None) -> DatasetDict:
    """Simulated jets in `train` and `validation` splits; `label` is 1 for top and 0 for QCD.

    `full=True` downloads the public set, which adds a `test` split; `folder` names a copy of it.
    """
    from datasets import ClassLabel, Features, Value

    features = Features({name: Value("float32") for name in JET_FEATURES})
    features["label"] = ClassLabel(names=JET_CLASSES)
    if full or folder is not None:
        tables = public_tables(PUBLIC_SET, folder, (*SPLITS, "test"), COLUMNS)
        return as_splits(tables, features, f"Simulated jets from {PUBLIC_SET} (CC BY 4.0).")
    tables = {split: _sample_table(split) for split in SPLITS}
    return as_splits(tables, features, "Jets simulated for this course with Pythia and FastJet.")


def jet_tensors(split: Dataset) -> tuple[Tensor, Tensor]:
    """Unscaled float32 features (N, 20), in the order of `JET_FEATURES`, and int64 labels (N,)."""
    import torch

    table = as_table(split, COLUMNS)
    features = np.stack([table[name].to_numpy() for name in JET_FEATURES], axis=1)
    return torch.from_numpy(features).float(), label_tensor(table)


def _sample_table(split: str) -> Table:
    import pyarrow

    features, labels = read_sample("jets", split)
    return pyarrow.table([*features.T, labels], names=COLUMNS)
