import torch
from torch.nn.utils.rnn import pad_sequence

from torchgrade.grader import assert_close, assert_tensor, once, side_promise, weight

PADDED = "Each item's rows come first, in the batch's order, then zeros up to the longest item."


@once
def batches():
    """The longest item is in the middle, and one real particle is all zeros."""
    jets = [torch.randn(length, 3) for length in (2, 6, 1, 5)]
    jets[3][-1] = 0
    mixed = list(zip(jets, [1, 0, 7, 2], strict=True))
    return mixed, [(torch.randn(1, 1), 3)], [(torch.randn(9, 2), 0), (torch.randn(9, 2), 1)]


def collate_each(pad_batch, batches):
    items = batches[0]
    before = [(particles.clone(), label) for particles, label in items]
    results = [pad_batch(batch) for batch in batches]
    unchanged = len(items) == len(before) and all(
        torch.equal(now[0], then[0]) for now, then in zip(items, before, strict=True)
    )
    return results, unchanged


def collated(answer):
    """Each batch's particles and labels, with the answer's three tensors."""
    for batch, result in zip(batches(), answer.shared(collate_each, batches())[0], strict=True):
        is_triple = isinstance(result, tuple | list) and len(result) == 3
        assert is_triple, "The result is not three tensors: padded, mask and labels."
        yield *map(list, zip(*batch, strict=True)), result


@weight(3)
def test_padded(answer):
    """Stacks the items, padded with zeros to the longest"""
    for jets, _, (padded, _, _) in collated(answer):
        want = pad_sequence(jets, batch_first=True)
        lookalikes = {
            "The batch axis must come first.": want.transpose(0, 1),
            "The items are cut to the shortest, which loses data.": want[:, : min(map(len, jets))],
        }
        assert_close(padded, want, PADDED, lookalikes=lookalikes, what="`padded`")
        assert_tensor(padded, "The particles' dtype is lost.", dtype=torch.float32, what="`padded`")


@weight(3)
def test_mask(answer):
    """The mask is True at the real particles"""
    for jets, _, (_, mask, _) in collated(answer):
        want = pad_sequence([torch.ones(len(jet)) for jet in jets], batch_first=True)
        assert_tensor(mask, "A mask holds True and False.", dtype=torch.bool, what="the mask")
        lookalikes = {
            "The mask is inverted: it marks the padding.": 1 - want,
            "The mask is read off the values, but a real particle can be all zeros.": (
                pad_sequence(jets, batch_first=True).any(-1).float()
            ),
        }
        cause = "Row b of the mask starts with as many True as item b has particles."
        assert_close(mask.float(), want, cause, lookalikes=lookalikes, what="the mask")


def test_labels(answer):
    """Gives the labels as int64 (B,)"""
    for _, want, (_, _, labels) in collated(answer):
        assert_tensor(labels, "Losses want int64 classes.", dtype=torch.int64, what="`labels`")
        assert_close(labels, torch.tensor(want), "One label an item, in order.", what="`labels`")


@side_promise
def test_items_unchanged(answer):
    """Leaves the items as they were"""
    assert answer.shared(collate_each, batches())[1], (
        "The list or its tensors were changed in place, and they belong to the dataset."
    )
