import torch
from torch.utils.data import Dataset, default_collate

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    fail,
    once,
    side_promise,
    weight,
)

from .samples import assert_random_samples
from .snapshots import snapshot

ROWS, VALID_FRACTION, VALID_ROWS = 42, 0.4, 17
TRAIN_ONLY = "The training rows alone set each column's minimum and range."


@once
def problem():
    """Each row holds some column's maximum, so a leak shows whichever rows are held out."""
    x = torch.rand(ROWS, ROWS + 1) + 5 * torch.eye(ROWS, ROWS + 1) + 3
    x[:, -1] = torch.randperm(ROWS)
    seed = int(torch.randint(2**20, 2**30, ()))
    return x, [seed, 0, seed, 0, 1, 42]


def contents(dataset):
    items = [dataset[index] for index in range(len(dataset))]
    return default_collate(items) if items else (None, torch.zeros(0))


def is_two_datasets(sets):
    is_pair = isinstance(sets, tuple | list) and len(sets) == 2
    return is_pair and all(isinstance(part, Dataset) for part in sets)


def prepare_with_seeds(prepare, original, seeds):
    """A row's label is its number. The first two seeds come twice."""
    x, y = original.clone(), torch.arange(len(original))
    before = snapshot(x, y)
    results = [prepare(x, y, VALID_FRACTION, seed) for seed in seeds]
    if not all(map(is_two_datasets, results)):
        return None
    repeated = [[contents(part) for part in sets] for sets in results[:4]]
    labels = [sets[1][1] for sets in repeated[2:]] + [contents(s[1])[1] for s in results[4:]]
    return {
        "repeated": [[(x, y.reshape(-1).tolist()) for x, y in sets] for sets in repeated],
        "held_out": [y.reshape(-1).long().tolist() for y in labels],
        "unchanged": snapshot(x, y) == before,
    }


def observe(answer):
    seen = answer.shared(prepare_with_seeds, *problem())
    assert seen is not None, "The result is not a pair of `Dataset`s."
    seen["sets"] = [(features, list(map(int, rows))) for features, rows in seen["repeated"][0]]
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
        want, what = scaled(rows, sets[0][1]), f"the {name} features"
        assert_close(features, want, TRAIN_ONLY, lookalikes=lookalikes, what=what)


@builds_on(test_clean_split)
def test_seeded(answer):
    """The split is random, and the seed alone decides it"""
    seen = observe(answer)
    for first, again in zip(seen["repeated"][:2], seen["repeated"][2:], strict=True):
        assert all(
            a[1] == b[1] and torch.equal(a[0], b[0]) for a, b in zip(first, again, strict=True)
        ), (
            "One seed gave two different results: something draws from a global generator, "
            "or takes the seed 0 for no seed."
        )
    # A wrong size is another check's business.
    size = len(seen["held_out"][0])
    if 1 < size < ROWS - 1:
        assert_random_samples([rows for rows in seen["held_out"] if len(rows) == size], ROWS)


@once
def other_problems():
    """Column 0 ranks the rows. The others are constant, all negative, and of two values."""
    labels = torch.tensor([1, -1, 1, 2**53 + 1, 1, 0, -100])
    problems = []
    for rows, fraction in (5, 0.5), (2, 0.5), (30, 0.85):
        columns = torch.randperm(rows), torch.full((rows,), 3.0), -1e3 * torch.randperm(rows) - 1
        x = torch.stack([*columns, torch.arange(rows) % 2 / 4], 1)
        problems.append((x, labels[torch.arange(rows) % 7], fraction, 5))
    return [*problems, (torch.randperm(4)[:, None] / 8, torch.ones(4).long(), 0.2, 5)]


def prepare_each(prepare, problems):
    return [[contents(part) for part in prepare(*problem)] for problem in problems]


def assert_prepared(sets, x, y, fraction):
    sizes = [len(labels) for _, labels in sets]
    if sizes != (want := [len(x) - (held := round(len(x) * fraction)), held]):
        fail(
            f"With {len(x)} rows and valid_fraction={fraction}, the sets have {sizes}, not {want}.",
            "No row is dropped, and the size is Python's `round` of that very product.",
        )
    for (features, labels), size in zip(sets, sizes, strict=True):
        cause = "An item is a float32 row, and a label that collates to int64."
        assert_tensor(
            features, cause, shape=(size, x.shape[1]), dtype=torch.float32, what="a batch"
        )
        assert_tensor(labels, cause, shape=(size,), dtype=torch.int64, what="a batch's labels")
    features, labels = map(torch.cat, zip(*sets, strict=True))
    assert features.isfinite().all(), "A set holds inf or nan: a constant column has a range of 0."
    if sizes[0] == 1:  # every column is constant, so no row can be told by its features
        assert not features[0].any(), "A column that is constant in training does not become 0."
        return
    rows = x[:, 0].argsort()[features[:, 0].argsort().argsort()]
    assert torch.equal(labels, y[rows]), "Some labels are altered, or are on another row."
    low, high = torch.aminmax(x[rows[: sizes[0]]].double(), dim=0)
    want = (x[rows] - low) / (high - low)
    want[:, low == high] = 0
    features[sizes[0] :, low == high] = 0
    assert_close(features, want, TRAIN_ONLY, what="the features of both sets")


@builds_on(test_rows_keep_labels, test_clean_split, test_no_leak)
def test_any_data(answer):
    """Takes any sizes, any labels, and a constant column"""
    results = answer.probe(prepare_each, other_problems())
    for sets, (x, y, fraction, _) in zip(results, other_problems(), strict=True):
        assert_prepared(sets, x, y, fraction)


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert observe(answer)["unchanged"], "The caller's x or y was changed in place."
