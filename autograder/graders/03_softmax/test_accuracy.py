import torch

from torchgrade.grader import (
    assert_close,
    builds_on,
    likely,
    once,
    side_promise,
    weight,
)

from .probes import CHANGED, call_each, call_on_copies

ONE_GUESS = "Each row makes one prediction, the column of its largest score."


def stand_in(scores, targets):
    return torch.eq(scores.argmax(-1), targets).sum().item() / len(targets)


@once
def batch(rows, classes, correct):
    """Scores without ties. Exactly `correct` rows are right; the others miss narrowly."""
    ranking = torch.rand(rows, classes).argsort(-1)
    noise = 0.5 * torch.rand(rows, classes)
    scores = noise.scatter_add(-1, ranking, -torch.arange(classes).float().expand(rows, -1))
    targets = torch.where(torch.randperm(rows) < correct, ranking[:, 0], ranking[:, 1])
    return scores, targets


def ordinary_call(answer):
    with likely(ONE_GUESS, when="size"):
        return answer.shared(call_on_copies, batch(23, 4, correct=14))


@weight(5)
def test_share_of_rows(answer):
    """Gives the share of rows whose largest score is the target"""
    got, _ = ordinary_call(answer)
    lookalikes = {
        "This counts the correct rows, but is not yet their share.": 14,
        "This is a percentage, not a share between 0 and 1.": 1400 / 23,
        "This is the share of rows that are wrong.": 9 / 23,
        "The count is divided by the number of scores, not of rows.": 14 / 92,
        "The count is divided by the number of classes, not of rows.": 14 / 4,
    }
    assert_close(got, 14 / 23, ONE_GUESS, lookalikes=lookalikes)


@weight(4)
@builds_on(test_share_of_rows)
def test_any_scores(answer):
    """Takes any batch shape, and scores of any size or sign"""
    any_shape = "The code assumes something about the number of rows or classes."
    order_only = "Only the order within a row matters; a threshold or a squashing loses it."
    scores, targets = batch(11, 3, correct=8)
    cases = {
        "one right row": (any_shape, batch(1, 3, correct=1), 1.0),
        "no right row": (any_shape, batch(4, 4, correct=0), 0.0),
        "two classes": (any_shape, batch(401, 2, correct=300), 300 / 401),
        "many classes": (any_shape, batch(7, 12, correct=5), 5 / 7),
        "large scores": (order_only, (scores + 200, targets), 8 / 11),
        "negative scores": (order_only, (scores - 200, targets), 8 / 11),
    }
    with likely(any_shape):
        results = answer.probe(call_each, [case[1] for case in cases.values()])
    for (name, (cause, _, want)), got in zip(cases.items(), results, strict=True):
        assert_close(got, want, cause, what=f"the accuracy for {name}")


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert ordinary_call(answer)[1], CHANGED
