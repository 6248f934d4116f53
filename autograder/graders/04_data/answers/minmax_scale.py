import torch

from torchgrade.grader import right, wrong


def scale(x, by, dim=0):
    low, high = by.amin(dim, keepdim=True), by.amax(dim, keepdim=True)
    return (x - low) / (high - low + (high == low))


@wrong("training_rows", says="leak")
def fitted_before_the_split(train, valid):
    both = torch.cat([train, valid])
    return scale(train, both), scale(valid, both)


@wrong("training_rows", says="whole tensor")
def one_range(train, valid):
    return scale(train, train, (0, 1)), scale(valid, train, (0, 1))


@wrong("training_rows", says="Each row is scaled")
def by_rows(train, valid):
    return scale(train, train, 1), scale(valid, valid, 1)


@wrong("training_rows", says="not the range")
def divided_by_the_maximum(train, valid):
    return tuple((x - train.amin(0)) / train.amax(0) for x in (train, valid))


@wrong("training_rows", says="its own range")
def range_of_at_least_one(train, valid):
    span = (train.amax(0) - train.amin(0)).clamp(min=1)
    return tuple((x - train.amin(0)) / span for x in (train, valid))


@wrong("validation_rows", says="fitted again")
def fitted_twice(train, valid):
    return scale(train, train), scale(valid, valid)


@wrong("validation_rows", says="clipped")
def clipped(train, valid):
    return scale(train, train), scale(valid, train).clamp(0, 1)


@wrong("validation_rows", says="not scaled at all")
def range_taken_after_scaling(train, valid):
    train = scale(train, train)
    return train, scale(valid, train)


@wrong("constant_column", says="range of 0")
def divides_by_zero(train, valid):
    return tuple((x - train.amin(0)) / (train.amax(0) - train.amin(0)) for x in (train, valid))


@wrong("constant_column", says="inf or nan")
def only_nan_is_mended(train, valid):
    parts = [(x - train.amin(0)) / (train.amax(0) - train.amin(0)) for x in (train, valid)]
    return [torch.where(x.isnan(), 0, x) for x in parts]


@wrong("constant_column", says="range of 0")
def constant_columns_dropped(train, valid):
    varies = train.amax(0) > train.amin(0)
    return scale(train, train)[:, varies], scale(valid, train)[:, varies]


@wrong("any_data", says="treated as a constant")
def nearly_constant_counts_as_constant(train, valid):
    span = train.amax(0) - train.amin(0)
    return tuple((x - train.amin(0)) / torch.where(span < 1e-3, 1, span) for x in (train, valid))


@wrong("any_data", says="shapes")
def squeezed(train, valid):
    return scale(train, train).squeeze(), scale(valid, train).squeeze()


@wrong("inputs_unchanged", says="in place")
def in_place(train, valid):
    valid[:] = scale(valid, train)
    train[:] = scale(train, train)
    return train, valid


@wrong("constant_column", says="range of 0")
def constant_by_deviation(train, valid):
    span = torch.where(train.std(0) == 0, 1.0, train.amax(0) - train.amin(0))
    return tuple((x - train.amin(0)) / span for x in (train, valid))


@wrong("any_data", says="beside its size")
def close_counts_as_constant(train, valid):
    low, high = torch.aminmax(train, dim=0)
    return [(x - low) / torch.where(low.isclose(high), 1.0, high - low) for x in (train, valid)]


@right
def factor_and_largest_guard(train, valid):
    low, high = torch.aminmax(train.float(), dim=0)
    factor = 1 / (high - low + 1e-6)
    return [x.float() * factor - low * factor for x in (train, valid)]


@right
def small_floor(train, valid):
    low, high = train.min(0).values, train.max(0).values
    return [(x - low) / (high - low).clamp_min(1e-12) for x in (train, valid)]


@right
def small_epsilon(train, valid):
    low, high = torch.aminmax(train, dim=0)
    return tuple((x - low) / (high - low + 1e-8) for x in (train, valid))


@right
def column_by_column(train, valid):
    results = torch.zeros_like(train), torch.zeros_like(valid)
    for index, column in enumerate(train.T):
        if span := (column.max() - column.min()).item():
            for x, result in zip((train, valid), results):
                result[:, index] = x[:, index] / span - column.min() / span
    return results
