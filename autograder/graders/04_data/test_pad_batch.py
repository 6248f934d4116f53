import torch
from torch.nn.utils.rnn import pad_sequence

from torchgrade.grader import assert_close, assert_tensor, fail, once, side_promise, weight

from .snapshots import snapshot

PADDED = "In the batch's order, each item's own rows come first, then zeros to the longest item."


def batch(lengths, width, labels=None):
    """The items' particles end to end, their lengths, and their labels."""
    labels = labels or torch.randint(3, (len(lengths),)).tolist()
    return torch.randn(sum(lengths), width), lengths, labels


@once
def batches():
    with_zeros, extreme = batch([2, 6, 1, 5], 3, [1, 0, 7, 2]), batch([3, 2, 1], 3)
    with_zeros[0][[0, 4, 8, -1]] = 0
    extreme[0][:, 0] = torch.tensor([1e-30, -1e9, -1.0, torch.inf, torch.nan, 1e30])
    sentinels = torch.tensor([-1, 1, -100, -999, -1e9, 1e9, torch.inf, -torch.inf, torch.nan])
    return [
        with_zeros,
        (sentinels[:, None].repeat(1, 2), [4, 5], [0, 1]),
        extreme,
        batch([1], 1),
        batch([9, 9], 2, [-1, 2**53 + 1]),
        batch([2, 1100], 1),
        batch([1, 2] * 33 + [3], 2),
        (torch.randn(20, 5).T, [1, 4], [1, 1]),
    ]


@once
def wanted():
    """For each batch: its shortest length, and the padded particles, mask and labels."""
    return [
        (
            min(lengths),
            pad_sequence(particles.split(lengths), batch_first=True),
            pad_sequence(torch.ones(len(particles)).split(lengths), batch_first=True),
            labels,
        )
        for particles, lengths, labels in batches()
    ]


def collate_each(pad_batch, batches):
    results, unchanged = [], True
    for particles, lengths, labels in batches:
        given, before = (
            list(zip(particles.split(lengths), labels, strict=True)),
            snapshot(particles),
        )
        shapes, items = [jet.shape for jet, _ in given], list(given)
        results.append(pad_batch(items))
        unchanged &= list(map(id, items)) == list(map(id, given))
        unchanged &= snapshot(particles) == before and [jet.shape for jet, _ in given] == shapes
    return results, unchanged


def collated(answer):
    for want, result in zip(wanted(), answer.shared(collate_each, batches())[0], strict=True):
        is_triple = isinstance(result, tuple | list) and len(result) == 3
        assert is_triple, "The result is not three tensors: padded, mask and labels."
        yield want, result


@weight(3)
def test_padded(answer):
    """Stacks the items, padded with zeros to the longest"""
    for (shortest, want, _, _), (padded, _, _) in collated(answer):
        lookalikes = {
            "The batch axis must come first.": want.transpose(0, 1),
            "The items are cut to the shortest, which loses data.": want[:, :shortest],
        }
        assert_close(padded, want, PADDED, lookalikes=lookalikes, what="`padded`", rtol=0, atol=0)
        assert_tensor(padded, "The particles' dtype is lost.", dtype=torch.float32, what="`padded`")


@weight(3)
def test_mask(answer):
    """The mask is True at the real particles"""
    for (_, padded, want, _), (_, mask, _) in collated(answer):
        assert_tensor(mask, "A mask holds True and False.", dtype=torch.bool, what="the mask")
        lookalikes = {
            "The mask is inverted: it marks the padding.": 1 - want,
            "The mask is read off the values, but a real particle can be all zeros.": (
                lambda padded=padded: padded.any(-1)
            ),
        }
        cause = "Row b starts with as many True as item b has particles, of any value."
        assert_close(mask, want, cause, lookalikes=lookalikes, what="the mask")


def test_labels(answer):
    """Gives the labels as int64 (B,)"""
    cause = "One label an item, in order and exact: a float cannot hold every integer."
    for (*_, want), (_, _, labels) in collated(answer):
        assert_tensor(labels, "Losses want int64 classes.", dtype=torch.int64, what="`labels`")
        assert_tensor(labels, "One label an item.", shape=(len(want),), what="`labels`")
        for got, label in zip(labels.tolist(), want, strict=True):
            if got != label:
                fail(f"An item labelled {label} has the label {got} in the batch.", cause)


@side_promise
def test_items_unchanged(answer):
    """Leaves the items as they were"""
    assert answer.shared(collate_each, batches())[1], (
        "The list or its tensors were changed in place, and they belong to the dataset."
    )
