import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_follows_device,
    assert_tensor,
    builds_on,
    likely,
    side_promise,
    weight,
)


def stand_in(predictions, targets, num_classes):
    rows, columns = F.one_hot(targets, num_classes), F.one_hot(predictions, num_classes)
    return (rows[:, :, None] * columns[:, None, :]).sum(0)


def assert_counts(answer, predictions, targets, num_classes, cause):
    want = stand_in(predictions, targets, num_classes)
    with likely(cause):
        got = answer(predictions, targets, num_classes)
    lookalikes = {
        "Rows and columns are swapped.": want.T,
        "A pair that occurs several times is counted once.": want.clamp(max=1),
    }
    assert_close(got, want, cause, lookalikes=lookalikes)


@weight(4)
def test_counts(answer):
    """Counts each pair of true and predicted class"""
    cause = "Each sample adds 1 in its target's row and its prediction's column."
    assert_counts(answer, torch.randint(4, (60,)), torch.randint(4, (60,)), 4, cause)


@weight(2)
@builds_on(test_counts)
def test_absent_classes(answer):
    """Keeps a row and a column for classes that never occur"""
    cause = "The size is `num_classes`, whichever classes happen to occur."
    predictions, targets = 2 * torch.randint(1, 6, (2, 20))
    assert_counts(answer, predictions, targets, 13, cause)
    assert_counts(answer, torch.tensor([0]), torch.tensor([1]), 3, cause)


@side_promise
def test_good_manners(answer):
    """Gives int64 on the same device, and leaves its arguments alone"""
    predictions, targets = torch.tensor([0, 2, 1]), torch.tensor([1, 2, 0])
    assert_tensor(answer(predictions, targets, 3), "Counts are whole numbers.", dtype=torch.int64)
    assert_arguments_unchanged(answer, predictions, targets, 3)
    assert_follows_device(answer, predictions, targets, 3)
