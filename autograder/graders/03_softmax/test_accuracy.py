import torch

from torchgrade.grader import (
    assert_close,
    builds_on,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

from .probes import ORDINARY, assert_unchanged, by_columns, result_for

pytestmark = on_cpu

ONE_GUESS = "Each row makes one prediction, the column of its largest score."
ANY_SHAPE = "The code assumes something about the number of rows or classes."
ORDER_ONLY = "Only the order within a row matters; a threshold, a rounding or a squashing loses it."
LAYOUT = "The code assumes a contiguous input, as `view` does."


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


@once
def special_cases():
    """By name: the arguments, the accuracy, and the likely cause of a failure."""
    scores, drawn = batch(11, 3, correct=8)
    # Each row is rolled to give evenly spread targets, so that no constant guess gets 8 right.
    targets = torch.arange(11) % 3
    scores = scores.gather(1, (torch.arange(3) + (drawn - targets)[:, None]) % 3)
    one_class = torch.tensor([[2.0], [-1.0], [0.0]]), torch.tensor([0, 0, 0])
    rising = torch.arange(300.0).repeat(7, 1), torch.tensor([299, 43, 299, 299, 0, 299, 299])
    same_order = {
        "close scores": 0.004 * scores + 0.3,
        "large scores": scores + 1e6,
        "huge scores": 1e30 * (scores + 3),
        "negative scores": 1e30 * (scores - 1),
        "a largest score of 0": scores - scores.amax(-1, keepdim=True),
    }
    return {
        "eleven rows": ((scores, targets), 8 / 11, "The share is rounded."),
        **{name: ((x, targets), 8 / 11, ORDER_ONLY) for name, x in same_order.items()},
        "one right row": (batch(1, 3, correct=1), 1.0, ANY_SHAPE),
        "no right row": (batch(4, 4, correct=0), 0.0, ANY_SHAPE),
        "one class": (one_class, 1.0, ANY_SHAPE),
        "many rows": (batch(1030, 2, correct=300), 300 / 1030, ANY_SHAPE),
        "many classes": (rising, 5 / 7, ANY_SHAPE),
        "a transposed input": ((by_columns(scores), targets), 8 / 11, LAYOUT),
    }


@once
def cases():
    special = {name: args for name, (args, _, _) in special_cases().items()}
    return {ORDINARY: batch(23, 4, correct=14)} | special


@weight(5)
def test_share_of_rows(answer):
    """Gives the share of rows whose largest score is the target"""
    with likely(ONE_GUESS, when="size"):
        got = result_for(answer, cases(), ORDINARY)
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
    for name, (_, want, cause) in special_cases().items():
        with likely(cause):
            got = result_for(answer, cases(), name)
        assert_close(got, want, cause, what=f"the accuracy for {name}", rtol=0)


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert_unchanged(answer, cases())
