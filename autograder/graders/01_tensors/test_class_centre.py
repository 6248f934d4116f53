import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    EQUAL_SIZES,
    FLOAT64,
    HUGE,
    MANY,
    STRIDED,
    TINY,
    ZEROS,
    assert_precise,
    outcomes,
    strided,
    table,
)

pytestmark = on_cpu


def stand_in(points, labels, label):
    return points.index_select(0, torch.nonzero(labels == label).flatten()).mean(0)


def labelled_points(columns):
    labels = torch.tensor([0, 0, 0, 0, 1, 1, 1, 2, 2, 7, -1, -1])[torch.randperm(12)]
    return torch.randn(12, columns), labels


@weight(5)
def test_mean_of_class(answer):
    """Averages the points that have the label"""
    points, labels = labelled_points(5)
    results = answer.each([(points, labels, 1), (points, labels, 0)])
    for label, got in zip((1, 0), results, strict=True):
        chosen = points.double()[labels == label]
        assert_close(
            got,
            chosen.mean(0),
            "Check which rows are chosen, and which axis is averaged away.",
            lookalikes={
                "This is the sum of the points, not their mean.": chosen.sum(0),
                "The sum is divided by the number of all points.": chosen.sum(0) / len(points),
                "This averages across each row, along the wrong axis.": chosen.mean(1),
                "This is the mean of every point, whatever its label.": points.mean(0),
            },
        )


@builds_on(test_mean_of_class)
def test_axes_of_size_one(answer):
    """Handles a class of one point, and a single column"""
    cause = "An axis of size 1 may have been squeezed away, or labels taken to be 0, 1, 2, ..."
    cases = (*labelled_points(3), 7), (*labelled_points(1), -1)
    with likely(cause):
        results = answer.each(cases)
    for (points, labels, label), got in zip(cases, results, strict=True):
        assert_close(got, points.double()[labels == label].mean(0), cause)


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(answer, *labelled_points(3), 2)


@table
def special_cases():
    def case(points):
        return points, (torch.arange(len(points)) % 3).to(torch.uint8), 1

    close_labels = 2**40 + torch.tensor([0, 1, 0, 1])
    far_class = torch.tensor([[1e9], [1], [1e9], [1e9], [1]]) * torch.randn(5, 2)
    return {
        FLOAT64: case(torch.randn(7, 2, dtype=torch.float64)),
        TINY: case(1e-12 * torch.randn(7, 2)),
        HUGE: case(1e12 * torch.randn(7, 2)),
        ZEROS: case(torch.tensor([[0.0, 0], [0, 3], [0, 3], [5, -1]]).repeat_interleave(3, 0)),
        MANY: case(torch.randn(3300, 1)),
        STRIDED: case(strided(7, 3)),
        EQUAL_SIZES: case(torch.randn(5, 5)),
        "Points with other labels should have no effect, however large.": case(far_class),
        "Every point may have the label.": (torch.randn(1, 3), torch.tensor([4]), 4),
        "Large labels differ only as integers.": (torch.randn(4, 2), close_labels, 2**40 + 1),
    }


@builds_on(test_mean_of_class, test_axes_of_size_one)
def test_special_points(answer):
    """Handles any values, labels and float dtype"""
    for cause, (points, labels, label), got in outcomes(answer, special_cases()):
        chosen = points.double()[labels == label]
        assert_precise(got, chosen.mean(0), points.dtype, cause, scale=chosen.abs().max())
