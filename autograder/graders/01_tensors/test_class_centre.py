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

pytestmark = on_cpu


def stand_in(points, labels, label):
    return points.index_select(0, torch.nonzero(labels == label).flatten()).mean(0)


def labelled_points(columns):
    labels = torch.tensor([0, 0, 0, 0, 1, 1, 1, 2, 2, 7, -1, -1])[torch.randperm(12)]
    return torch.randn(12, columns), labels


@weight(3)
def test_mean_of_class(answer):
    """Averages the points that have the label"""
    points, labels = labelled_points(5)
    for label in (1, 0):
        chosen = points.double()[labels == label]
        assert_close(
            answer(points, labels, label),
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
    for columns, label in (3, 7), (1, -1):
        points, labels = labelled_points(columns)
        with likely(cause):
            got = answer(points, labels, label)
        assert_close(got, points.double()[labels == label].mean(0), cause)


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(answer, *labelled_points(3), 2)
