import torch

from torchgrade.grader import (
    assert_close,
    builds_on,
    is_close,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    HUGE,
    MANY,
    TINY,
    ZEROS,
    is_same,
    outcomes,
    table,
)

pytestmark = on_cpu


class stand_in:
    def __init__(self, train_y):
        self.std, self.mean = torch.std_mean(train_y)

    def scale(self, y):
        return y.sub(self.mean).div(self.std)

    def unscale(self, z):
        return torch.addcmul(self.mean, z, self.std)


def convert(TargetScaler, train_y, method, inputs):
    """The scaled training targets, then the method's result for each input."""
    scaler = TargetScaler(train_y.clone())
    TargetScaler(1 - 3 * train_y)  # a later scaler must not disturb this one
    return [scaler.scale(train_y), *map(getattr(scaler, method), inputs)]


def arguments_after(TargetScaler, train_y, y, z):
    scaler = TargetScaler(train_y)
    scaler.scale(y)
    scaler.unscale(z)
    return train_y, y, z


def targets(unit=1.0):
    """Skewed, so that the mean is not the median, and few, so that the two deviations differ."""
    return unit * (40 * torch.randperm(12)[:, None].square() + 30 * torch.rand(12, 1) - 900)


def statistics(train_y, z):
    """The mean, and whichever standard deviation turned `train_y` into `z`."""
    exact = train_y.double()
    by_n = exact.std(correction=0)
    return exact.mean(), by_n if is_close(z, (exact - exact.mean()) / by_n) else exact.std()


@weight(3)
def test_training_targets(answer):
    """Standardises the training targets, in any units"""
    for train_y in targets(), targets(unit=1e-4):
        (z,) = answer.probe(convert, train_y, "scale", [])
        mean, std = statistics(train_y, z)
        assert_close(
            z,
            (train_y - mean) / std,
            "Compare `scale` with the formula. Does each scaler keep statistics of its own?",
            lookalikes={
                "This divides by the variance.": (train_y - mean) / train_y.var(),
                "Only the mean is divided: brackets are missing.": train_y - mean / std,
            },
        )


@weight(3)
@builds_on(test_training_targets)
def test_other_targets(answer):
    """Scales other targets by the training statistics"""
    train_y, inputs = targets(), [3 * targets()[:5] + 4000, targets()[:1]]
    train_z, *results = answer.probe(convert, train_y, "scale", inputs)
    mean, std = statistics(train_y, train_z)
    for y, got in zip(inputs, results, strict=True):
        lookalikes = {"`scale` uses the statistics of its argument.": lambda y=y: standardised(y)}
        cause = "The mean and the deviation should both come from `train_y` alone."
        assert_close(got, (y - mean) / std, cause, lookalikes=lookalikes)


def standardised(y):
    return (y - y.mean()) / y.std() if len(y) > 1 else y


@weight(2)
def test_unscale(answer):
    """`unscale` undoes `scale`"""
    train_y, inputs = targets(), [3 * torch.randn(5, 1), torch.randn(1, 1)]
    train_z, *results = answer.probe(convert, train_y, "unscale", inputs)
    mean, std = statistics(train_y, train_z)
    for z, got in zip(inputs, results, strict=True):
        lookalikes = {"The two steps are undone in the wrong order.": (z + mean) * std}
        cause = "`unscale` should reverse both steps of the formula, with the same statistics."
        assert_close(got, z * std + mean, cause, lookalikes=lookalikes, atol=0.01)


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    before = targets(), targets(), torch.randn(3, 1)
    assert all(map(is_same, answer.probe(arguments_after, *before), before)), (
        "An argument was changed, probably by an in-place operation such as `-=`."
    )


def there_and_back(TargetScaler, train_y, y):
    scaler = TargetScaler(train_y)
    train_y.zero_()  # the statistics are fixed by now
    return scaler.scale(y.clone()), scaler.unscale(scaler.scale(y))


@table
def special_cases():
    def case(train_y, reach=3.0):
        z = reach * torch.tensor([[-1.0], [0.3], [1]])
        return train_y, torch.cat([train_y.mean() + z * train_y.std(), torch.zeros(1, 1)])

    return {
        "The statistics should be fixed when the scaler is made.": case(targets()),
        "Targets far outside the training range are not clipped.": case(targets(), reach=1e5),
        "Two training targets are enough.": case(torch.tensor([[1.0], [4]])),
        TINY: case(targets(unit=7e-6)),
        HUGE: case(targets(unit=1e8)),
        ZEROS: case(torch.tensor([[0.0], [0], [0], [2], [2], [9]])),
        "A large offset swamps the spread in your statistics.": case(targets() + 5e6, reach=300),
        f"{MANY} Or is an outlier dropped?": case(torch.linspace(0, 1, 1100)[:, None] ** 200),
    }


@builds_on(test_training_targets, test_other_targets, test_unscale)
def test_special_targets(answer):
    """Handles targets of any size, and keeps its statistics"""
    for cause, (train_y, y), (z, back) in outcomes(answer, special_cases(), there_and_back):
        exact = train_y.double()
        by_n, want = ((y - exact.mean()) / exact.std(correction=lost) for lost in (0, 1))
        # Wide enough for a guard of 1e-6 on the smallest deviation that the statement allows.
        if not is_close(z, by_n, rtol=2e-4):
            assert_close(z, want, cause, what="`scale(y)`", rtol=2e-4)
        atol = 2e-4 * y.abs().max()
        assert_close(back, y, cause, what="`unscale(scale(y))`", rtol=0, atol=atol)
