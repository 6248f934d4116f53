import torch
from torch.utils.data import Dataset

from torchgrade.grader import assert_close, assert_tensor, fail, once, side_promise, weight

ROWS, VALID_FRACTION, VALID_ROWS = 42, 0.4, 17


@once
def problem():
    """Each row holds some column's maximum, so a leak shows whichever rows are held out."""
    x = torch.rand(ROWS, ROWS + 1) + 5 * torch.eye(ROWS, ROWS + 1) + 3
    x[:, -1] = torch.randperm(ROWS)
    seed = int(torch.randint(2**30, ()))
    return x, [seed, seed, seed + 1]


def contents(dataset):
    items = [dataset[index] for index in range(len(dataset))]
    rows = [features for features, _ in items]
    return torch.stack(rows) if rows else None, [int(label) for _, label in items]


def prepare_thrice(prepare, original, seeds):
    """A row's label is its number."""
    x, y = original.clone(), torch.arange(len(original))
    results = [prepare(x, y, VALID_FRACTION, seed) for seed in seeds]
    for sets in results:
        if not isinstance(sets, tuple | list) or len(sets) != 2:
            return None
        if not all(isinstance(part, Dataset) for part in sets):
            return None
    return {
        "sets": [contents(part) for part in results[0]],
        "same_seed": [contents(part) for part in results[1]],
        "other_seed": contents(results[2][1])[1],
        "unchanged": torch.equal(x, original) and torch.equal(y, torch.arange(len(y))),
    }


def observe(answer):
    seen = answer.shared(prepare_thrice, *problem())
    assert seen is not None, "The result is not a pair of `Dataset`s."
    for features, rows in seen["sets"]:
        assert rows and set(rows) <= set(range(ROWS)), "A set is empty, or its labels are not y's."
        cause = "Each item holds one row of features."
        assert_tensor(features, cause, shape=(len(rows), ROWS + 1), what="a set's features")
    return seen


def paired(answer):
    """Scaling keeps the order within a column, so this holds however the rows were scaled."""
    sets = observe(answer)["sets"]
    for features, rows in sets:
        if (features[problem()[0][rows, -1].argsort(), -1].diff() < 0).any():
            fail(
                "Some rows carry another row's label.",
                "Features and labels have come apart: one was reordered without the other.",
            )
    return sets


@weight(2)
def test_rows_keep_labels(answer):
    """Every row keeps its label"""
    paired(answer)


@weight(2)
def test_clean_split(answer):
    """Every row is in exactly one set"""
    (_, train), (_, valid) = observe(answer)["sets"]
    if shared := set(train) & set(valid):
        fail(
            f"{len(shared)} of the {len(valid)} validation rows are training rows too.",
            "The two sets overlap, as they do when they come from different splits.",
        )
    assert sorted(train + valid) == list(range(ROWS)), "A row is lost or repeated."
    if len(valid) != VALID_ROWS:
        fail(
            f"With {ROWS} rows and valid_fraction={VALID_FRACTION}, validation has {len(valid)}.",
            "The sets are swapped, or their sizes do not follow `valid_fraction`.",
        )


@weight(2)
def test_no_leak(answer):
    """Both sets are scaled by the training rows' range alone"""
    x, sets = problem()[0].double(), paired(answer)

    def scaled(rows, by):
        return (x[rows] - x[by].amin(0)) / (x[by].amax(0) - x[by].amin(0))

    for name, (features, rows) in zip(("training", "validation"), sets, strict=True):
        lookalikes = {
            "The scaler was fitted before the split, so it saw the validation rows.": (
                lambda rows=rows: scaled(rows, slice(None))
            ),
            "The scaler was fitted on the validation rows.": (
                lambda rows=rows: scaled(rows, sets[1][1])
            ),
            "These features are not scaled at all.": x[rows],
        }
        cause = "The training rows alone set each column's minimum and range."
        want, what = scaled(rows, sets[0][1]), f"the {name} features"
        assert_close(features, want, cause, lookalikes=lookalikes, what=what)


def test_seeded(answer):
    """The split is random, and the seed alone decides it"""
    seen = observe(answer)
    for (features, rows), again in zip(seen["sets"], seen["same_seed"], strict=True):
        assert rows == again[1] and torch.equal(features, again[0]), (
            "One seed gave two different results: something draws from a global generator."
        )
    valid = set(seen["sets"][1][1])
    assert valid != set(seen["other_seed"]), "Two seeds held out the same rows: `seed` is not used."
    # A random 17 of 42 rows form one or two runs once in 10^7 seeds.
    runs = sum(row - 1 not in valid for row in valid)
    assert runs > 2 or len(valid) != VALID_ROWS, "The validation rows form a block, not a sample."


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert observe(answer)["unchanged"], "The caller's x or y was changed in place."
