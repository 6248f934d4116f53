import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    builds_on,
    on_cpu,
    side_promise,
    weight,
)

pytestmark = on_cpu


def rates(scores, labels, cuts):
    passed = (scores >= cuts[:, None]).double()
    return passed[:, labels == 0].mean(1), passed[:, labels == 1].mean(1)


def cuts_of(scores):
    return torch.cat([torch.tensor([torch.inf]), scores.unique().flip(0)])


def draw(samples):
    """Three signals in ten, so that the two classes' counts cannot stand in for each other."""
    labels = (torch.randperm(samples) < 0.3 * samples).long()
    return (torch.randperm(samples) - samples / 2) / 4 + 2.125 * labels, labels


def assert_curve(answer, scores, labels, cause):
    got = answer(scores, labels)
    assert isinstance(got, tuple | list) and len(got) == 2, "The result is not a pair of tensors."
    want = rates(scores, labels, cuts_of(scores))
    for index, name in enumerate(("fpr", "tpr")):
        rate = want[index]
        lookalikes = {
            "The two rates are swapped, or the two classes are.": want[1 - index],
            "The curve does not start at (0, 0).": rate[1:],
            "The points run from the lowest cut to the highest.": rate.flip(0),
            "A count is divided by all the samples, not by those of its class.": (
                rate * (labels == index).double().mean()
            ),
        }
        assert_close(got[index], rate, cause, lookalikes=lookalikes, what=f"`{name}`")


@weight(4)
def test_distinct_scores(answer):
    """Gives both rates at every cut, from the highest down"""
    cause = "Each distinct score is one cut, which passes the samples that score at least as much."
    assert_curve(answer, *draw(30), cause)
    assert_curve(answer, torch.tensor([40.0, 30.0, -2.0]), torch.tensor([0, 1, 0]), cause)


@weight(2)
@builds_on(test_distinct_scores)
def test_ties(answer):
    """Gives tied scores one point"""
    cause = "No cut can separate equal scores: they all pass together."
    scores, labels = draw(40)
    assert_curve(answer, (scores / 2).round(), labels, cause)
    assert_curve(answer, torch.zeros(5), torch.tensor([1, 0, 0, 1, 0]), cause)


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments alone"""
    assert_arguments_unchanged(answer, *draw(10))
