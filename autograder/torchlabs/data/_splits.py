"""Between `datasets` splits and the Arrow tables beneath them, which are read column by column."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict, Features
    from pyarrow import Table
    from torch import Tensor


def as_splits(tables: Mapping[str, Table], features: Features, description: str) -> DatasetDict:
    """The splits stay in memory, so `map` and `filter` write no cache files either."""
    from datasets import Dataset, DatasetDict, DatasetInfo, NamedSplit

    info = DatasetInfo(description=description, features=features)
    return DatasetDict(
        {
            name: Dataset(table.cast(features.arrow_schema), info, NamedSplit(name))
            for name, table in tables.items()
        }
    )


def as_table(split: Dataset, columns: Sequence[str]) -> Table:
    """These columns, with the rows as any `select`, `shuffle` or `filter` left them."""
    from datasets import Dataset

    if not isinstance(split, Dataset):
        raise TypeError(
            f"Expected one split, but got a {type(split).__name__}. "
            'Pass data["train"], or data["train"].select(range(100)) for some of its rows.'
        )
    if missing := [name for name in columns if name not in split.column_names]:
        raise ValueError(f"This split lacks the columns {', '.join(missing)}.")
    return split.with_format("arrow")[:].select(columns)


def label_tensor(table: Table) -> Tensor:
    import torch

    return torch.tensor(table["label"].to_numpy(), dtype=torch.int64)
