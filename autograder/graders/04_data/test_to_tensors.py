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
VIEWED = ["spare", "energy", "width", "charge"]
ROWS = [5, 0, 3, 5]
NAMED = "The features are the named columns, in the order named; the labels are `label_name`'s."


@once
def columns():
    """Named in neither the table's nor alphabetical order, among columns that are not wanted."""
    return {
        "tracks": np.random.randint(130, 256, 7).astype(np.uint8),
        "note": [*(f"jet {row}" for row in range(6)), None],
        "kind": np.random.permutation(7).astype(np.int8),
        "energy": 100 * np.random.rand(7),
        "label": 10.0 + np.random.permutation(7),
        "charge": np.random.randn(7),
        "width": np.random.rand(7).astype(np.float32),
        "spare": np.random.randn(7),
    }


@once
def many_kinds():
    rows = 1100
    extremes = np.resize([1e-30, -1e30, 0.0, np.nan, np.inf, -999.0, 1 / 3], rows)
    return {
        "flag": np.random.rand(rows) < 0.5,
        "count": np.random.randint(-(2**40), 2**40, rows),
        "extreme": extremes,
        "label": np.random.randint(-999_999, 10**6, rows).astype(np.float64),
    }


def convert(to_tensors, columns, names, label_name, rows=None):
    """With `rows`, the table is a view of those, in NumPy format."""
    # Imported here, in the sandbox, where the lab's set-up has already paid for it.
    import datasets
    import pyarrow

    # Stored in pieces, as large tables are. The view is what `select` makes, at less cost, and a
    # given fingerprint spares `datasets` from hashing the table.
    pieces = pyarrow.Table.from_batches(pyarrow.table(columns).to_batches(1000))
    indices = pyarrow.table({"indices": np.uint64(rows)}) if rows else None
    table = datasets.Dataset(pieces, indices_table=indices, fingerprint=names[0])
    if rows:
        table.set_format("numpy")
    before = table.format, list(names)
    result = to_tensors(table, names, label_name)
    return result, (table.format, names) == before


def convert_view(to_tensors, *arguments):
    return convert(to_tensors, *arguments)


def convert_each(to_tensors, cases):
    return [convert(to_tensors, *case)[0] for case in cases]


def whole_table(answer):
    with likely("A column that was not asked for is being converted.", when="str"):
        return answer.shared(convert, columns(), FEATURES, "kind")


def view(answer):
    return answer.shared(convert_view, columns(), VIEWED, "kind", ROWS)


def stacked(names, rows=slice(None), table=None):
    table = table or columns()
    return torch.tensor(np.stack([table[name][rows] for name in names], 1), dtype=torch.float64)


def assert_converted(got, want_x, want_y, cause, lookalikes=None):
    x, y = as_pair(got, "the features", "the labels")
    assert_close(x, want_x, cause, lookalikes=lookalikes, what="`x`", rtol=1e-6, atol=0)
    assert_close(y, want_y[:, 0], cause, what="`y`", rtol=0)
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
    assert_converted(
        whole_table(answer)[0], stacked(FEATURES), stacked(["kind"]), NAMED, lookalikes
    )


@weight(2)
@builds_on(test_named_columns)
def test_selected_rows(answer):
    """Follows a table that was shuffled, cut down or given a format"""
    lookalikes = {
        "These are the rows of the storage underneath, which `select` does not touch.": lambda: (
            stacked(VIEWED)
        )
    }
    want = stacked(VIEWED, ROWS), stacked(["kind"], ROWS)
    assert_converted(view(answer)[0], *want, NAMED, lookalikes)


@weight(2)
@builds_on(test_named_columns)
def test_any_table(answer):
    """Takes one cell or many rows, and every kind of number"""
    one_cell = {name: columns()[name][:1] for name in ("label", "tracks")}
    cases = {
        "An axis of length 1 is still an axis.": (one_cell, ["tracks"], "label"),
        "Every row is wanted, with its values as they are, whatever their size and kind.": (
            many_kinds(),
            ["count", "flag", "extreme"],
            "label",
        ),
    }
    results = answer.probe(convert_each, list(cases.values()))
    for (cause, (table, names, label)), got in zip(cases.items(), results, strict=True):
        assert_converted(got, stacked(names, table=table), stacked([label], table=table), cause)


@side_promise
def test_arguments_unchanged(answer):
    """Leaves the table and the list of names as they were"""
    assert whole_table(answer)[1] and view(answer)[1], (
        "The table's format or the list of names was changed in place, and the caller still "
        "uses them."
    )
