import copy

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset, TensorDataset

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

SAME_ROW = "Item i is row i of the features with label i, as they were given."


def stand_in(features, labels):
    return TensorDataset(torch.as_tensor(features).float(), torch.as_tensor(labels).long())


@once
def arrays():
    return 3 * np.random.randn(7, 3), np.random.permutation(7) + 300


@once
def other_inputs():
    x, y = torch.randn(4, 5), torch.randperm(4)
    return {
        "float32 and int64 tensors": (x, y),
        "float64 and int32 tensors": (x.double()[:2], y.int()[:2]),
        "one uint8 column, int32 labels": (np.uint8([[200], [3], [77]]), np.int32([2, 0, 1])),
        "one row, as an array and a tensor": (x[:1].numpy().copy(), y[:1].to(torch.uint8)),
    }


def read(ArrayDataset, features, labels):
    before = copy.deepcopy(features), copy.deepcopy(labels)
    dataset, rows = ArrayDataset(features, labels), len(labels)
    ArrayDataset(0 * features[:1], labels[:1])  # a second dataset must not disturb the first
    seen = {"is_dataset": isinstance(dataset, Dataset), "length": len(dataset)}
    seen["first"] = copy.deepcopy(dataset[rows - 1])
    loader = DataLoader(dataset, batch_sampler=[list(range(rows))[::-1]])
    seen["batch"] = next(iter(loader))
    seen["unchanged"] = bool((features == before[0]).all() and (labels == before[1]).all())
    return seen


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
    assert_close(row, features[-1], SAME_ROW, what=what)

    x, y = as_pair(seen["batch"], "the features", "the labels", what="A batch")
    what = f"a batch's labels (given {given})"
    assert_tensor(y, "A label is one number, with no axis.", shape=tuple(labels.shape), what=what)
    assert_tensor(y, "Losses want int64 classes.", dtype=torch.int64, what=what)
    assert_close(y, labels.flip(0), SAME_ROW, what=what, rtol=0)
    cause = "An item differs on a second reading, or is not the row that was asked for."
    assert_close(x, features.flip(0), cause, what=f"a batch's features (given {given})")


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
    dataset = ArrayDataset(x, y)
    mismatches = [(x, y[:-1]), (x[:3], y), (torch.tensor(x[:5]), torch.tensor(y[:1]))]
    return {
        "last": raised(dataset.__getitem__, len(y) - 1),
        "past": [raised(dataset.__getitem__, index) for index in (len(y), 3 * len(y) + 1)],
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
