from itertools import islice

import torch
from torch.utils.data import DataLoader, TensorDataset

from torchgrade.grader import fail, weight

from .epochs import assert_in_order, assert_shuffled_afresh, assert_whole_epoch, flat

TRAIN_ROWS, VALID_ROWS, BATCH_SIZE = 43, 21, 10
FIRST_VALID = 1000


def two_epochs_each(make_loaders):
    train_set = TensorDataset(torch.zeros(TRAIN_ROWS, 2), torch.arange(TRAIN_ROWS))
    valid_set = TensorDataset(torch.zeros(VALID_ROWS, 2), FIRST_VALID + torch.arange(VALID_ROWS))
    loaders = make_loaders(train_set, valid_set, BATCH_SIZE)
    if not isinstance(loaders, tuple | list) or len(loaders) != 2:
        return None
    if not all(isinstance(loader, DataLoader) for loader in loaders):
        return None
    return [
        [[y.reshape(-1).tolist() for _, y in islice(loader, 12)] for _ in range(2)]
        for loader in loaders
    ]


def epochs(answer, which, first_row):
    seen = answer.shared(two_epochs_each)
    assert seen is not None, "The result is not a pair of `DataLoader`s."
    name = ("training", "validation")[which]
    if any((row >= FIRST_VALID) != which for row in flat(seen[which][0])):
        fail(f"The {name} loader gives the other set's rows.", "The two datasets are mixed up.")
    return [[[row - first_row for row in batch] for batch in epoch] for epoch in seen[which]]


@weight(3)
def test_training_batches(answer):
    """The training loader gives every row once an epoch"""
    for epoch in epochs(answer, 0, first_row=0):
        assert_whole_epoch(epoch, TRAIN_ROWS, BATCH_SIZE, "a training epoch")


@weight(2)
def test_training_order(answer):
    """The training loader shuffles anew for each epoch"""
    first, second = epochs(answer, 0, first_row=0)
    assert first and all(first), "The training loader gives no rows, or an empty batch."
    assert_shuffled_afresh(first, second, "a training epoch")


@weight(3)
def test_validation_batches(answer):
    """The validation loader gives every row, in order"""
    for epoch in epochs(answer, 1, first_row=FIRST_VALID):
        assert_whole_epoch(epoch, VALID_ROWS, BATCH_SIZE, "a validation pass")
        assert_in_order(epoch, "a validation pass")
