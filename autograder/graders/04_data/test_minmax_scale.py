import torch

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

from .pairs import as_pair
from .snapshots import snapshot

pytestmark = on_cpu

PER_COLUMN = "Each column is shifted by its own minimum and divided by its own range."
TRAIN_ONLY = "The validation rows get the same shift and scale as the training rows."


def stand_in(train, valid):
    low, high = torch.aminmax(train, dim=0)
    return tuple(torch.nan_to_num((x - low) / (high - low), 0, 0, 0) for x in (train, valid))


def scaled(x, by, dim=0):
    low, high = by.double().amin(dim, keepdim=True), by.double().amax(dim, keepdim=True)
    return (x - low) / (high - low)


@once
def features():
    """Columns of very different offset and range; validation sticks out of some of them."""
    low, span = torch.tensor([550.0, -0.01, -40.0, 0.5]), torch.tensor([100.0, 0.02, 7.0, 1.0])
    train = torch.cat([torch.zeros(1, 4), torch.ones(1, 4), torch.rand(7, 4)])
    train = train.gather(0, torch.rand(9, 4).argsort(0))
    valid = torch.rand(5, 4)
    valid[0, :2] += 1.5
    valid[1, 1:3] -= 1.5
    return low + span * train, low + span * valid


def scale(minmax_scale, train, valid):
    return minmax_scale(train, valid)


def results(answer):
    with likely(PER_COLUMN, when="size"):
        return as_pair(answer.shared(scale, *features()), "train", "valid")


@weight(3)
def test_training_rows(answer):
    """Maps each training column onto 0 to 1"""
    train, valid = features()
    lookalikes = {
        "One minimum and maximum cover the whole tensor.": lambda: scaled(train, train, (0, 1)),
        "Each row is scaled, and not each column.": lambda: scaled(train, train, 1),
        "The validation rows helped to set the range: that is a leak.": lambda: scaled(
            train, torch.cat([train, valid])
        ),
        "The divisor is the maximum, not the range.": lambda: (
            (train - train.amin(0)) / train.amax(0)
        ),
    }
    got = results(answer)[0]
    assert_close(
        got, scaled(train, train), PER_COLUMN, lookalikes=lookalikes, what="the scaled `train`"
    )


@weight(4)
@builds_on(test_training_rows)
def test_validation_rows(answer):
    """Scales validation rows by the training range, without clipping"""
    train, valid = features()
    want = scaled(valid, train)
    lookalikes = {
        "The scaler is fitted again on the validation rows.": lambda: scaled(valid, valid),
        "The validation rows helped to set the range: that is a leak.": lambda: scaled(
            valid, torch.cat([train, valid])
        ),
        "Values outside the training range are clipped.": lambda: want.clamp(0, 1),
        "The validation rows are not scaled at all.": valid,
    }
    assert_close(
        results(answer)[1], want, TRAIN_ONLY, lookalikes=lookalikes, what="the scaled `valid`"
    )


def scale_each(minmax_scale, cases):
    """The results, and whether every input is as it was."""
    results, unchanged = [], True
    for case in cases:
        train, valid = (x.clone() for x in case)
        results.append(minmax_scale(train, valid))
        unchanged &= snapshot(train, valid) == snapshot(*case)
    return results, unchanged


def scale_constant(minmax_scale, cases):
    return scale_each(minmax_scale, cases)


@once
def constant_cases():
    train, valid = (x.clone() for x in features())
    train[:, 0], train[:, 3] = 3.7, 0.0
    valid[0, 0] = 3.7
    one_row = torch.tensor([[-2.5, 0.1, 9e6]], dtype=torch.float64)
    return [(train, valid), (train[:1], valid), (one_row.repeat(7, 1), one_row + 100)]


@weight(2)
@builds_on(test_training_rows, test_validation_rows)
def test_constant_column(answer):
    """A constant column becomes 0 in train and stays finite in valid"""
    cause = "A constant column has a range of 0, and the other columns must not be affected."
    pairs, _ = answer.shared(scale_constant, constant_cases())
    for (train, valid), pair in zip(constant_cases(), pairs, strict=True):
        got_train, got_valid = as_pair(pair, "train", "valid")
        what = f"the scaled `train` of shape {tuple(train.shape)}"
        assert_close(got_train, scaled(train, train).nan_to_num(), cause, what=what)
        assert_tensor(got_valid, cause, shape=tuple(valid.shape), what="the scaled `valid`")
        assert got_valid.isfinite().all(), (
            "The scaled `valid` holds inf or nan: it was divided by a range of 0, or of almost 0."
        )
        varies = (train != train[0]).any(0)
        want = scaled(valid, train)[:, varies]
        assert_close(got_valid[:, varies], want, cause, what="the rest of the scaled `valid`")


@once
def unusual_cases():
    """The likely cause of a failure, with the case and its tolerance."""
    train, valid = features()
    long = torch.rand(1100, 2)
    long[-2], long[-1] = 40.0, -3.0
    in_unit_range = torch.tensor([[0.25, 0.0, 1.0], [0.75, 1.0, 0.5], [0.5, 1.0, 0.25]])
    large = torch.tensor([[9e6, -9e6, 0, 1], [1e6, -2e6, 2, 0]])
    tight = {
        "The code assumes something about the shapes: here is one column.": (
            train[:, 2:3],
            valid[:, 2:3],
        ),
        "The code assumes something about the shapes or the dtype: here is one float64 row.": (
            train.double(),
            valid[:1].double(),
        ),
        "Every row counts and is scaled alike, outliers too, however many there are.": (
            long,
            long[20:],
        ),
        "Small, square or two-valued data is scaled like any other.": (
            in_unit_range.T.contiguous().T,
            in_unit_range.flip(1),
        ),
        "Large values are capped, or those far outside the training range are clipped.": (
            large,
            large.flip(1),
        ),
    }
    narrow = "A narrow column is treated as a constant one, or a large epsilon swamps its range."
    offset = "A column that varies little beside its size is treated as a constant one."
    steps = torch.tensor([[0.5], [2.0], [1.0]])
    return {
        **{cause: (case, 1e-5) for cause, case in tight.items()},
        # Loose enough for a guard of 1e-6, and for dividing before subtracting.
        narrow: ((1e-4 * steps, 1e-4 * steps[1:]), 0.02),
        offset: ((2**20 + 4 * steps, 2**20 + 4 * steps[1:]), 0.1),
    }


def unusual_results(answer):
    with likely("The code assumes something about the shapes or the dtype."):
        return answer.shared(scale_each, [case for case, _ in unusual_cases().values()])


@weight(2)
@builds_on(test_training_rows, test_validation_rows)
def test_any_data(answer):
    """Takes any number of rows and columns, and wide or narrow ranges"""
    pairs, _ = unusual_results(answer)
    for (cause, (case, atol)), pair in zip(unusual_cases().items(), pairs, strict=True):
        results = as_pair(pair, "train", "valid")
        for name, x, got in zip(("train", "valid"), case, results, strict=True):
            what = f"the scaled `{name}` of shape {tuple(x.shape)}"
            assert_close(got, scaled(x, case[0]), cause, what=what, atol=atol)


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert answer.shared(scale_constant, constant_cases())[1] and unusual_results(answer)[1], (
        "An argument was changed in place. Look for `-=` and its kin, assignment to a slice, or a "
        "method whose name ends in an underscore."
    )
