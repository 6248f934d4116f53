from itertools import islice

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from torchgrade.grader import builds_on, fail, weight

from .epochs import assert_each_row_once, assert_in_order, assert_shuffled, assert_sizes

FIRST_VALID = 10_000
ROW = [1 / 3, -7.0]
# Training rows, validation rows, the batch size, and perhaps the epochs of each loader.
ORDINARY = 53, 27, 25, (6, 2)
AWKWARD = [(5, 5, 4), (13, 1, 32), (2, 2, 1), (260, 3, 257)]


class Numbered(Dataset):
    """Has only what every dataset has. Labels count down, so that sorting by them shows."""

    def __init__(self, rows, first):
        self._row = torch.tensor(ROW, dtype=torch.float64)
        self._labels = range(-first, -first - rows, -1)

    def __len__(self):
        return len(self._labels)

    def __getitem__(self, index):
        return self._row, self._labels[index]


def one_epoch(loader, most):
    """The batch sizes, the row numbers, and whether the features are as they were given."""
    batches = list(islice(loader, most))
    labels = [y.reshape(-1).tolist() for _, y in batches]
    intact = all(x.tolist() == [ROW] * y.numel() for x, y in batches)
    return list(map(len, labels)), [-label for batch in labels for label in batch], intact


def run(make_loaders, train_rows, valid_rows, batch_size, epochs=(1, 1)):
    loaders = make_loaders(Numbered(train_rows, 0), Numbered(valid_rows, FIRST_VALID), batch_size)
    if not isinstance(loaders, tuple | list) or len(loaders) != 2:
        return None
    if not all(isinstance(loader, DataLoader) for loader in loaders):
        return None
    return [
        [one_epoch(loader, 16) for _ in range(count)]
        for loader, count in zip(loaders, epochs, strict=True)
    ]


def run_each(make_loaders, cases):
    return [run(make_loaders, *case) for case in cases]


def epochs_of(seen, which):
    assert seen is not None, "The result is not a pair of `DataLoader`s."
    name = ("training", "validation")[which]
    if any((row >= FIRST_VALID) != which for _, order, _ in seen[which] for row in order):
        fail(f"The {name} loader gives the other set's rows.", "The two datasets are mixed up.")
    return seen[which]


def assert_whole_epochs(seen, case, which):
    what = ("a training epoch", "a validation pass")[which]
    for sizes, order, intact in epochs_of(seen, which):
        assert_sizes(sizes, case[which], case[2], what)
        order = [row - which * FIRST_VALID for row in order]
        assert_each_row_once(order, case[which], what)
        assert intact, f"In {what}, the features are not the dataset's own, stacked."
        if which:
            assert_in_order(order, what)


def assert_training_order(seen, case):
    orders = [order for _, order, _ in epochs_of(seen, 0)]
    shortest = min(map(len, orders))
    assert shortest >= 13, "The training loader gives too few rows to show a shuffle."
    # Ranks, so that a dropped batch is not punished here a second time.
    ranks = np.argsort([order[:shortest] for order in orders]).argsort()
    assert_shuffled(ranks.tolist(), case[2], "a training epoch")


@weight(3)
def test_training_batches(answer):
    """The training loader gives every row once an epoch"""
    assert_whole_epochs(answer.shared(run, *ORDINARY), ORDINARY, 0)


@weight(2)
def test_training_order(answer):
    """The training loader shuffles anew for each epoch"""
    assert_training_order(answer.shared(run, *ORDINARY), ORDINARY)


@weight(3)
def test_validation_batches(answer):
    """The validation loader gives every row, in order"""
    assert_whole_epochs(answer.shared(run, *ORDINARY), ORDINARY, 1)


@builds_on(test_training_batches, test_training_order, test_validation_batches)
def test_awkward_sizes(answer):
    """Copes with one row left over, an exact fit, and very small or large batches"""
    for case, seen in zip(AWKWARD, answer.probe(run_each, AWKWARD), strict=True):
        assert_whole_epochs(seen, case, 0)
        assert_whole_epochs(seen, case, 1)
        if case[0] >= 13:
            assert_training_order(seen, case)
