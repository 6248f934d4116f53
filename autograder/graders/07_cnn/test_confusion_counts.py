import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_follows_device,
    assert_tensor,
    builds_on,
    likely,
    seconds,
    side_promise,
    weight,
)


def stand_in(predictions, targets, num_classes):
    counts = targets.new_zeros(num_classes, num_classes)
    return counts.index_put_((targets, predictions), torch.ones_like(targets), accumulate=True)


def assert_counts(answer, cause, *cases):
    with likely(cause):
        results = answer.each(cases)
    for got, case in zip(results, cases, strict=True):
        assert_matrix(got, stand_in(*case), cause)


def assert_matrix(got, want, cause):
    lookalikes = {
        "Rows and columns are swapped.": want.T,
        "A pair that occurs several times is counted once.": want.clamp(max=1),
    }
    assert_close(got, want, cause, lookalikes=lookalikes, rtol=0)


@weight(4)
def test_counts(answer):
    """Counts each pair of true and predicted class"""
    cause = "Each sample adds 1 in its target's row and its prediction's column."
    assert_counts(answer, cause, (*torch.randint(4, (2, 60)), 4))


@weight(2)
@builds_on(test_counts)
def test_absent_classes(answer):
    """Keeps a row and a column for classes that never occur"""
    cause = "The size is `num_classes`, whichever classes happen to occur."
    predictions, targets = 2 * torch.randint(1, 6, (2, 20))
    zero, one = torch.tensor([0]), torch.tensor([1])
    cases = (predictions, targets, 13), (zero, one, 3), (one, one, 3), (zero, zero, 1)
    assert_counts(answer, cause, *cases)


@seconds(20)  # time enough for a Python loop over the samples
@builds_on(test_counts, test_absent_classes)
def test_large_counts(answer):
    """Counts exactly, with many samples or many classes"""
    cause = "A small dtype overflows or rounds, or some samples are left out."
    crowd = torch.ones(33_001, dtype=torch.int64)
    assert_counts(answer, cause, (crowd, crowd, 2), (*torch.randint(40, (2, 50)), 40))


@side_promise
def test_good_manners(answer):
    """Gives int64 on the same device, and leaves its arguments alone"""
    predictions, targets = torch.tensor([0, 2, 1]), torch.tensor([1, 2, 0])
    assert_tensor(answer(predictions, targets, 3), "Counts are whole numbers.", dtype=torch.int64)
    assert_arguments_unchanged(answer, predictions, targets, 3)
    assert_follows_device(answer, predictions, targets, 3)
