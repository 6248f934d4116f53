import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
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


def with_constant_columns():
    train, valid = (x.clone() for x in features())
    train[:, 0], train[:, 3] = 3.7, 0.0
    valid[0, 0] = 3.7
    return train, valid


@weight(2)
@builds_on(test_training_rows, test_validation_rows)
def test_constant_column(answer):
    """A constant column becomes 0 in train and stays finite in valid"""
    train, valid = with_constant_columns()
    got_train, got_valid = as_pair(answer.probe(scale, train, valid), "train", "valid")
    cause = "A constant column has a range of 0, and the other columns must not be affected."
    assert_close(got_train, scaled(train, train).nan_to_num(), cause, what="the scaled `train`")
    assert_tensor(got_valid, cause, shape=tuple(valid.shape), what="the scaled `valid`")
    assert got_valid.isfinite().all(), (
        "The scaled `valid` holds inf or nan: it was divided by a range of 0, or of almost 0."
    )
    want = scaled(valid, train)[:, 1:3]
    assert_close(got_valid[:, 1:3], want, cause, what="the rest of the scaled `valid`")


def scale_each(minmax_scale, cases):
    return [minmax_scale(*case) for case in cases]


@builds_on(test_training_rows, test_validation_rows)
def test_any_shape(answer):
    """Takes one column, one validation row, or float64"""
    train, valid = features()
    cases = [(train[:, 2:3].clone(), valid[:, 2:3].clone()), (train.double(), valid[:1].double())]
    cause = "The code assumes something about the shapes or the dtype."
    with likely(cause):
        pairs = answer.probe(scale_each, cases)
    for case, pair in zip(cases, pairs, strict=True):
        for x, got in zip(case, as_pair(pair, "train", "valid"), strict=True):
            what = f"the result for {x.dtype} of shape {tuple(x.shape)}"
            assert_close(got, scaled(x, case[0]), cause, what=what)


@builds_on(test_training_rows)
def test_narrow_column(answer):
    """Stretches a column that barely varies onto 0 to 1 as well"""
    train = 1e-4 * torch.tensor([[0.5], [2.0], [1.0]])
    got, _ = as_pair(answer.probe(scale, train, train.clone()), "train", "valid")
    cause = "A narrow column is treated as a constant one, or a large epsilon swamps its range."
    # Loose enough for the usual guards against a range of 0, which are 1e-6 or less.
    assert_close(got, scaled(train, train), cause, what="the scaled `train`", atol=0.02)


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert_arguments_unchanged(answer, *with_constant_columns())
