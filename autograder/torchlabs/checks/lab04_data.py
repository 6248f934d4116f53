"""Public checks for 04_data."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import datasets
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, TensorDataset

from torchlabs.checking import expect, expect_error, promise, require

Answer = Callable[..., Any]


def _table() -> datasets.Dataset:
    columns = {"a": [1, 2, 3], "note": ["p", "q", "r"], "b": [0.5, 1.5, 2.5], "kind": [1, 0, 2]}
    return datasets.Dataset.from_dict(columns)


@promise(
    "to_tensors",
    "Gives the named columns, in order",
    hint="Each name makes one column of `x`. A `Column` is not a tensor until you slice it.",
)
def named_columns(to_tensors: Answer) -> None:
    want = torch.tensor([[0.5, 1.0], [1.5, 2.0], [2.5, 3.0]]), torch.tensor([1, 0, 2])
    call = "to_tensors(table, ['b', 'a'], 'kind'), where a is 1, 2, 3 and b is 0.5, 1.5, 2.5"
    expect(to_tensors(_table(), ["b", "a"], "kind"), want, call=call)


@promise("to_tensors", "Gives float32 and int64", hint="A column keeps its own dtype unless told.")
def dtypes(to_tensors: Answer) -> None:
    x, y = to_tensors(_table(), ["a"], "kind")
    expect((x.dtype, y.dtype), (torch.float32, torch.int64), call="the dtypes, for integer columns")


@promise("to_tensors", "Leaves the table's format alone", hint="Which methods return a new view?")
def format_unchanged(to_tensors: Answer) -> None:
    table = _table()
    to_tensors(table, ["a"], "kind")
    require(table.format == _table().format, "The caller's table has another format now.")


@promise("split_indices", "Puts each row in one part", hint="How many times do you shuffle?")
def partition(split_indices: Answer) -> None:
    train, valid = split_indices(9, 0.3, 0)
    call = "train and valid from split_indices(9, 0.3, 0)"
    expect((len(train), len(valid)), (6, 3), call=f"the lengths of {call}")
    expect(torch.cat([train, valid]).sort().values, torch.arange(9), call=f"{call}, sorted")


@promise("split_indices", "Can hold out no rows", hint="Which rows does your slice take at 0?")
def nothing_held_out(split_indices: Answer) -> None:
    train, valid = split_indices(4, 0.0, 0)
    expect((len(train), len(valid)), (4, 0), call="the lengths from split_indices(4, 0.0, 0)")


@promise("split_indices", "Follows its seed", hint="Does your generator reach the shuffle?")
def seeded(split_indices: Answer) -> None:
    first, again, other = (set(split_indices(50, 0.5, seed)[1].tolist()) for seed in (1, 1, 2))
    require(first == again, "Seed 1 gave two different validation sets.")
    require(first != other, "Seeds 1 and 2 gave the same validation set.")


@promise("split_indices", "Leaves the global generator alone", hint="Make a generator of your own.")
def global_generator(split_indices: Answer) -> None:
    before = torch.get_rng_state()
    split_indices(10, 0.5, 3)
    require(torch.equal(torch.get_rng_state(), before), "Torch's global generator has moved.")


@promise("minmax_scale", "Scales both by `train`'s columns", hint="Where do min and max come from?")
def by_training_range(minmax_scale: Answer) -> None:
    train = torch.tensor([[0.0, 10.0], [4.0, 30.0], [1.0, 20.0]])
    valid = torch.tensor([[2.0, 50.0], [-4.0, 15.0]])
    want = torch.tensor([[0, 0], [1, 1], [0.25, 0.5]]), torch.tensor([[0.5, 2], [-1, 0.25]])
    expect(minmax_scale(train.clone(), valid.clone()), want, call="minmax_scale(train, valid)")


@promise("minmax_scale", "Survives a constant column", hint="What is that column's range?")
def constant_column(minmax_scale: Answer) -> None:
    train, valid = torch.tensor([[7.0, 0.0], [7.0, 2.0]]), torch.tensor([[8.0, 1.0]])
    got_train, got_valid = minmax_scale(train.clone(), valid.clone())
    expect(got_train, torch.tensor([[0.0, 0.0], [0.0, 1.0]]), call="minmax_scale(train, valid)[0]")
    require(got_valid.isfinite().all(), f"`valid` became {got_valid.tolist()}.")


def _arrays() -> tuple[np.ndarray, np.ndarray]:
    return np.array([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]), np.array([2, 0, 1], dtype=np.int32)


@promise("ArrayDataset", "Has a length, and items", hint="An item is one row and its label.")
def items(array_dataset: Answer) -> None:
    features, labels = _arrays()
    dataset = array_dataset(features, labels)
    require(isinstance(dataset, Dataset), "It is not a `Dataset`.")
    expect(len(dataset), 3, call="len(ArrayDataset(features, labels))")
    expect(dataset[1][0], torch.tensor([3.0, 4.0]), call="ArrayDataset(features, labels)[1][0]")


@promise(
    "ArrayDataset", "Collates to float32 and int64", hint="These arrays are float64 and int32."
)
def collates(array_dataset: Answer) -> None:
    x, y = next(iter(DataLoader(array_dataset(*_arrays()), batch_size=3)))
    expect(y, torch.tensor([2, 0, 1]), call="the labels of a batch")
    expect((x.dtype, y.dtype), (torch.float32, torch.int64), call="the dtypes of a batch")


@promise("ArrayDataset", "Refuses a bad index, and unequal lengths", hint="Mind the kind of error.")
def refusals(array_dataset: Answer) -> None:
    features, labels = _arrays()
    dataset = array_dataset(features, labels)
    with expect_error(IndexError, call="item 3 of a dataset of 3"):
        dataset[3]
    with expect_error(ValueError, call="ArrayDataset with 3 rows and 2 labels"):
        array_dataset(features, labels[:2])


def _labels(batches: Iterable[Any]) -> list[list[int]]:
    return [y.tolist() for _, y in islice(batches, 10)]


def _numbered(rows: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Each row's one feature is its label, which is its number."""
    return torch.arange(float(rows))[:, None], torch.arange(rows)


@promise("minibatches", "Deals out the rows in order", hint="The last batch takes what is left.")
def in_order(minibatches: Answer) -> None:
    got = _labels(minibatches(*_numbered(5), 2, False))
    expect(got, [[0, 1], [2, 3], [4]], call="the labels, for rows 0 to 4 in batches of 2")


@promise("minibatches", "Keeps each label with its row", hint="One order must serve both.")
def together(minibatches: Answer) -> None:
    features, labels = next(iter(minibatches(*_numbered(12), 6, True)))
    expect(features[:, 0], labels.float(), call="a shuffled batch whose rows equal their labels")


@promise("minibatches", "Shuffles anew at each call", hint="No seed is wanted this time.")
def afresh(minibatches: Answer) -> None:
    first, second = (_labels(minibatches(*_numbered(12), 4, True)) for _ in range(2))
    require(first != second, f"Two calls both gave {first}.")


def _loaders(make_loaders: Answer) -> Any:
    return make_loaders(TensorDataset(*_numbered(11)), TensorDataset(*_numbered(6)), 4)


@promise("make_loaders", "Training: every row, newly shuffled", hint="Let the loader shuffle.")
def training_loader(make_loaders: Answer) -> None:
    loader, _ = _loaders(make_loaders)
    first, second = _labels(loader), _labels(loader)
    expect(list(map(len, first)), [4, 4, 3], call="the batch sizes, for 11 rows in batches of 4")
    require(first != second, f"Two epochs both gave {first}.")


@promise("make_loaders", "Validation: every row, in order", hint="Nothing shuffled or dropped.")
def validation_loader(make_loaders: Answer) -> None:
    got = _labels(_loaders(make_loaders)[1])
    expect(got, [[0, 1, 2, 3], [4, 5]], call="the labels, for rows 0 to 5 in batches of 4")


def _two_jets() -> list[tuple[torch.Tensor, int]]:
    return [(torch.tensor([[1.0]]), 1), (torch.tensor([[2.0], [0.0], [3.0]]), 0)]


@promise("pad_batch", "Pads with zeros to the longest", hint="The axes are batch, slot, feature.")
def pads(pad_batch: Answer) -> None:
    padded, _, labels = pad_batch(_two_jets())
    want = torch.tensor([[[1.0], [0.0], [0.0]], [[2.0], [0.0], [3.0]]])
    expect(padded, want, call="the padded tensor, for jets [1] and [2, 0, 3]")
    expect(labels, torch.tensor([1, 0]), call="the third result")


@promise("pad_batch", "Marks the real particles", hint="A real particle can be 0 too.")
def masks(pad_batch: Answer) -> None:
    mask = pad_batch(_two_jets())[1]
    want = torch.tensor([[True, False, False], [True, True, True]])
    expect(mask, want, call="the second result, for jets [1] and [2, 0, 3]")
    expect(mask.dtype, torch.bool, call="its dtype")


def _prepared(prepare: Answer) -> list[Any]:
    """Row i is labelled i, and its only 1 is in column i."""
    sets = prepare(torch.eye(20), torch.arange(20), 0.4, 0)
    return [next(iter(DataLoader(part, batch_size=20))) for part in sets]


@promise("prepare", "Every row keeps its label", hint="Follow one row and its label.")
def keeps_labels(prepare: Answer) -> None:
    features, labels = _prepared(prepare)[0]
    expect(labels, features.argmax(1), call="the labels of the training set")


@promise("prepare", "No row is in both sets", hint="How many splits are made?")
def no_overlap(prepare: Answer) -> None:
    train, valid = (set(labels.tolist()) for _, labels in _prepared(prepare))
    require(not train & valid, f"Rows {sorted(train & valid)} are in both sets.")


@promise("prepare", "Only training rows set the scale", hint="Which comes first, split or scale?")
def no_leak(prepare: Answer) -> None:
    # Each row holds one column's maximum, so the scaler shows which rows it saw.
    x = 5 * torch.eye(20) + torch.arange(1.0, 21.0)[:, None] / 20
    train_set, _ = prepare(x, torch.arange(20), 0.4, 0)
    features, _ = next(iter(DataLoader(train_set, batch_size=20)))
    expect(features.amax(0), torch.ones(20), call="each column's maximum over the training set")
