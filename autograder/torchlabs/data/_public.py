"""A full public set, from the Hugging Face Hub, its cache or a folder."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from torchlabs.data._splits import as_table

if TYPE_CHECKING:
    from datasets import DatasetDict
    from pyarrow import Table

HUB_TIMEOUT_SECONDS = 5


class DataUnavailable(OSError):
    """The full set could not be had. Other data is never given in its place."""


def public_tables(
    name: str, folder: str | Path | None, splits: Sequence[str], columns: Sequence[str]
) -> dict[str, Table]:
    data = _from_hub(name) if folder is None else _from_folder(name, Path(folder).expanduser())
    for split in splits:
        if split not in data:
            raise DataUnavailable(f"{folder or name} has no {split} split: is it all of {name}?")
        if missing := [one for one in columns if one not in data[split].column_names]:
            raise DataUnavailable(
                f"{folder or name} is not a copy of {name}: it has no column {missing[0]}."
            )
    return {split: as_table(data[split], columns) for split in splits}


def _from_folder(name: str, folder: Path) -> DatasetDict:
    from datasets.exceptions import DatasetsError

    if not folder.is_dir():
        raise DataUnavailable(f"{folder} is not a folder. It should hold a copy of {name}.")
    try:
        return _load_offline(str(folder.resolve()))
    except (OSError, ValueError, DatasetsError) as error:
        raise DataUnavailable(f"{folder} holds no readable copy of {name}: {error}") from error


def _from_hub(name: str) -> DatasetDict:
    import datasets
    from huggingface_hub import HfApi

    # Without a network, `load_dataset` retries for long before it looks in its cache.
    try:
        HfApi(datasets.config.HF_ENDPOINT).dataset_info(name, timeout=HUB_TIMEOUT_SECONDS)
    except Exception as error:  # its class depends on which HTTP library the Hub's client uses
        return _from_cache(name, hub_error=error)
    return datasets.load_dataset(name)


def _from_cache(name: str, hub_error: Exception) -> DatasetDict:
    try:
        return _load_offline(name)
    except (OSError, ValueError):  # nothing in the cache, or only part of a download
        raise DataUnavailable(
            f"{name} is not on this machine, and the Hugging Face Hub could not supply it "
            f"({hub_error}). Go online, name a copy with folder=..., "
            "or leave out full=True to use the bundled sample."
        ) from None


def _load_offline(path: str) -> DatasetDict:
    import datasets

    was_offline, datasets.config.HF_HUB_OFFLINE = datasets.config.HF_HUB_OFFLINE, True
    try:
        return datasets.load_dataset(path)
    finally:
        datasets.config.HF_HUB_OFFLINE = was_offline
