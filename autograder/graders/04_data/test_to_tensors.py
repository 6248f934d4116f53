import numpy as np
import torch

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    likely,
    once,
    side_promise,
    weight,
)

from .pairs import as_pair

FEATURES = ["width", "charge", "tracks", "energy"]
ROWS = [5, 0, 3, 6, 2]
NAMED = "The features are the named columns, in the order named; the labels are `label_name`'s."


@once
def columns():
    """Named in neither the table's nor alphabetical order, among columns that are not wanted."""
    return {
        "tracks": np.random.randint(1, 60, 7),
        "note": [f"jet {row}" for row in range(7)],
        "kind": np.random.permutation(7).astype(np.int8),
        "energy": 100 * np.random.rand(7),
        "label": 10.0 + np.random.permutation(7),
        "charge": np.random.randn(7),
        "width": np.random.rand(7).astype(np.float32),
        "spare": np.random.randn(7),
    }


def convert(to_tensors, columns, names, label_name, rows=None):
    # Imported here, in the sandbox, where the lab's set-up has already paid for it.
    import datasets
    import pyarrow

    # Given fingerprints spare `datasets` from hashing the table.
    table = datasets.Dataset(pyarrow.table(columns), fingerprint="whole")
    if rows:
        table = table.select(rows, keep_in_memory=True, new_fingerprint="selected")
    before = table.format, list(names)
    result = to_tensors(table, names, label_name)
    return result, (table.format, names) == before


def whole_table(answer):
    with likely("A column that was not asked for is being converted.", when="str"):
        return answer.shared(convert, columns(), FEATURES, "kind")


def stacked(names, rows=slice(None)):
    return torch.tensor(np.stack([columns()[name][rows] for name in names], 1), dtype=torch.float64)


def assert_converted(got, names, label_name, rows, cause, lookalikes=None):
    x, y = as_pair(got, "the features", "the labels")
    assert_close(x, stacked(names, rows), cause, lookalikes=lookalikes or {}, what="`x`")
    assert_close(y, stacked([label_name], rows)[:, 0], cause, what="`y`")
    assert_tensor(x, "Layers compute in float32.", dtype=torch.float32, what="`x`")
    assert_tensor(y, "Losses want int64 classes.", dtype=torch.int64, what="`y`")


@weight(5)
def test_named_columns(answer):
    """Gives the named columns as float32 (N, D), and the labels as int64 (N,)"""
    lookalikes = {
        "The columns are in the table's order, not the order asked for.": lambda: stacked(
            [name for name in columns() if name in FEATURES]
        ),
        "Each feature is a row here, and should be a column.": lambda: stacked(FEATURES).T,
        "Reshaping keeps the order of the entries; it does not swap the axes.": lambda: stacked(
            FEATURES
        ).T.reshape(7, -1),
    }
    assert_converted(whole_table(answer)[0], FEATURES, "kind", slice(None), NAMED, lookalikes)


@weight(2)
@builds_on(test_named_columns)
def test_selected_rows(answer):
    """Follows a table that was shuffled or cut down"""
    got, _ = answer.probe(convert, columns(), ["spare", "energy"], "kind", ROWS)
    lookalikes = {
        "These are the rows of the storage underneath, which `select` does not touch.": lambda: (
            stacked(["spare", "energy"])
        )
    }
    assert_converted(got, ["spare", "energy"], "kind", ROWS, NAMED, lookalikes)


@weight(2)
@builds_on(test_named_columns)
def test_one_cell(answer):
    """Keeps its shapes and dtypes for one row and one integer feature"""
    first_row = {name: columns()[name][:1] for name in ("label", "tracks")}
    got, _ = answer.probe(convert, first_row, ["tracks"], "label")
    assert_converted(got, ["tracks"], "label", slice(1), "An axis of length 1 is still an axis.")


@side_promise
def test_arguments_unchanged(answer):
    """Leaves the table and the list of names as they were"""
    assert whole_table(answer)[1], (
        "The table's format or the list of names was changed in place, and the caller still "
        "uses them."
    )
