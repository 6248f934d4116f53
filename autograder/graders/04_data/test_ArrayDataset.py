from contextlib import suppress

import numpy as np
import torch
from torch.utils.data import Dataset, TensorDataset, default_collate

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    fail,
    likely,
    once,
    side_promise,
    weight,
)

from .pairs import as_pair
from .snapshots import snapshot

SAME_ROW = "Item i is row i of the features with label i, as they were given."


def stand_in(features, labels):
    return TensorDataset(torch.as_tensor(features).float(), torch.as_tensor(labels).long())


@once
def arrays():
    return 3 * np.random.randn(7, 3), np.random.permutation(7) + 300


@once
def other_inputs():
    x, y = torch.randn(4, 5), torch.tensor([2, 0, 2, 1])
    extremes = np.float32([[1e-30, np.nan], [-1e30, np.inf], [0, 0], [0, 0]])
    return {
        "float32 and int64 tensors": (x, y),
        "float64 and int32 tensors": (x.double()[:2], y.int()[:2] - 100),
        "one uint8 column, int32 labels": (np.uint8([[200], [3], [77]]), np.int32([2, 0, 1])),
        "one row, as an array and a tensor": (x[:1].half().numpy(), y[:1].to(torch.uint8) + 250),
        "a transposed float16 tensor, int8 labels": (x.half()[:, :4].T, np.int8([-1, 1, 1, -1])),
        "extreme values, large labels": (extremes, np.int64([2**53 + 1, 1, 2, 2])),
        "1,100 rows, int16 labels": (
            np.random.randint(-(2**40), 2**40, (1100, 1)),
            np.arange(1100, dtype=np.int16),
        ),
    }


def rows_read(count):
    """Up to three rows from each end, last first."""
    return sorted({*range(count)[:3], *range(count)[-3:]}, reverse=True)


def read(ArrayDataset, features, labels):
    before = snapshot(features, labels)
    dataset, rows = ArrayDataset(features, labels), len(labels)
    ArrayDataset(features[:1], labels[:1])  # a second dataset must not disturb the first
    seen = {"is_dataset": isinstance(dataset, Dataset), "length": len(dataset)}
    seen["first"] = copied(dataset[rows - 1])
    seen["batch"] = default_collate([dataset[row] for row in rows_read(rows)])
    seen["unchanged"] = snapshot(features, labels) == before
    return seen


def copied(item):
    if not isinstance(item, tuple | list):
        return item
    return [part.clone() if torch.is_tensor(part) else part for part in item]


def read_each(ArrayDataset, cases):
    return [read(ArrayDataset, *case) for case in cases]


def ordinary_reading(answer):
    cause = "A bounds check is off by one, or two datasets keep their data in the same place."
    with likely(cause, when="IndexError"):
        return answer.shared(read, *arrays())


def other_readings(answer):
    with likely("Either argument may be an array or a tensor, of any numeric dtype."):
        return answer.shared(read_each, list(other_inputs().values()))


def assert_length(seen, features):
    assert seen["is_dataset"], "ArrayDataset is not a `Dataset`."
    if seen["length"] != len(features):
        fail(
            f"For features of shape {tuple(features.shape)}, `len` gives {seen['length']}.",
            "The length is the number of rows in the data that this dataset was given.",
        )


def assert_items(seen, features, labels, given):
    features, labels = torch.as_tensor(features).double(), torch.as_tensor(labels).long()
    row, _ = as_pair(seen["first"], "the features", "the label", what="An item")
    what = f"an item's features (given {given})"
    assert_tensor(row, "Layers compute on float32 tensors.", dtype=torch.float32, what=what)
    assert_close(row, features[-1], SAME_ROW, what=what, rtol=1e-6, atol=0)
    rows = rows_read(len(labels))

    x, y = as_pair(seen["batch"], "the features", "the labels", what="A batch")
    what = f"a batch's labels (given {given})"
    assert_tensor(y, "A label is one number, with no axis.", shape=(len(rows),), what=what)
    assert_tensor(y, "Losses want int64 classes.", dtype=torch.int64, what=what)
    if y.tolist() != (want := labels[rows].tolist()):
        fail(f"Given {given}, the labels {want} come back as {y.tolist()}.", SAME_ROW)
    cause = "An item differs on a second reading, or is not the row that was asked for."
    what = f"a batch's features (given {given})"
    assert_close(x, features[rows], cause, what=what, rtol=1e-6, atol=0)
    assert_tensor(x, "Layers compute on float32 tensors.", dtype=torch.float32, what=what)


@weight(2)
def test_length(answer):
    """Is a Dataset with one item for each row"""
    assert_length(ordinary_reading(answer), arrays()[0])


@weight(4)
def test_items(answer):
    """Gives float32 rows, and labels that collate to int64"""
    assert_items(ordinary_reading(answer), *arrays(), "float64 and int64 arrays")


@weight(2)
@builds_on(test_length, test_items)
def test_any_arrays(answer):
    """Takes arrays or tensors of any size and numeric dtype"""
    for (given, case), seen in zip(other_inputs().items(), other_readings(answer), strict=True):
        assert_length(seen, case[0])
        assert_items(seen, *case, given)


def raised(function, *args):
    try:
        function(*args)
    except Exception as error:
        return [kind.__name__ for kind in type(error).__mro__]
    return ["no error"]


def misuse(ArrayDataset, x, y):
    tensors = torch.tensor(x), torch.tensor(y)
    datasets = [ArrayDataset(x, y)]
    with suppress(Exception):  # refusing tensors is another check's business
        datasets.append(ArrayDataset(*tensors))
    # Some of these would broadcast, or fit the columns or the number of values.
    mismatches = [(x, y[:-1]), (x[:3], y), (x, y[:3]), (x[:1], y[:3]), (x, y[:0])]
    mismatches += [(tensors[0], tensors[1][:1]), (tensors[0][:2], y[:6])]
    past = len(y), len(y) + 1, 3 * len(y) + 1
    return {
        "last": raised(datasets[0].__getitem__, len(y) - 1),
        "past": [raised(dataset.__getitem__, index) for dataset in datasets for index in past],
        "mismatch": [raised(ArrayDataset, *pair) for pair in mismatches],
    }


@weight(1.5)
def test_past_the_end(answer):
    """Raises IndexError past the end"""
    seen = answer.shared(misuse, *arrays())
    assert seen["last"] == ["no error"], f"Reading the last item raises {seen['last'][0]}."
    for kinds in seen["past"]:
        if "IndexError" not in kinds:
            fail(
                f"An index past the end gives {kinds[0]}.",
                "A `for` loop over a dataset ends only at an IndexError.",
            )


@weight(1.5)
def test_lengths_differ(answer):
    """Raises ValueError at construction if the lengths differ"""
    for kinds in answer.shared(misuse, *arrays())["mismatch"]:
        if "ValueError" not in kinds:
            fail(
                f"Features and labels of different lengths give {kinds[0]}.",
                "The constructor must refuse them with a ValueError, whichever is the longer.",
            )


@side_promise
def test_inputs_unchanged(answer):
    """Leaves the caller's arrays as they were"""
    readings = [ordinary_reading(answer), *other_readings(answer)]
    assert all(seen["unchanged"] for seen in readings), (
        "The caller's data changed: a tensor made from an array can share its memory."
    )
