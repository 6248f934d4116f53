from itertools import islice
from unittest.mock import patch

import torch
from torch.utils.data import DataLoader

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    likely,
    once,
    side_promise,
    weight,
)

from .epochs import assert_in_order, assert_shuffled_afresh, assert_whole_epoch
from .pairs import as_pair

TOGETHER = "Features and labels have come apart: both must be taken by the same row numbers."
FIRST_LABEL = 100
ORDINARY = [(23, 10, False)]
SHUFFLED = [(43, 10, True), (43, 10, True)]
AWKWARD = [(8, 4, False), (3, 5, False), (5, 4, True), (4, 2, True), (2, 1, False)]


@once
def images():
    return torch.randn(43, 2, 3)


def refuse_loader(loader):
    raise RuntimeError("a DataLoader is not allowed here")


def passes(minibatches, images, cases):
    """A row's label tells its number. A pass that never ends is cut short."""
    results, unchanged = [], True
    for rows, batch_size, shuffle in cases:
        x, y = images[:rows].clone(), FIRST_LABEL + torch.arange(rows)
        with patch.object(DataLoader, "__iter__", refuse_loader):
            results.append(list(islice(minibatches(x, y, batch_size, shuffle), 12)))
        unchanged &= torch.equal(x, images[:rows]) and bool((y.diff() == 1).all())
    return results, unchanged


def ordered_pass(minibatches, images):
    return passes(minibatches, images, ORDINARY)


def shuffled_passes(minibatches, images):
    return passes(minibatches, images, SHUFFLED)


def awkward_passes(minibatches, images):
    return passes(minibatches, images, AWKWARD)


def checked(results, cases):
    """The row numbers in each batch of each pass, once every pass is known to be whole."""
    epochs = []
    for (rows, batch_size, shuffle), batches in zip(cases, results, strict=True):
        what = f"a pass with shuffle={shuffle}"
        pairs = [as_pair(batch, "the features", "the labels", "A batch") for batch in batches]
        epochs.append([row_numbers(y) for _, y in pairs])
        assert_whole_epoch(epochs[-1], rows, batch_size, what)
        for (x, _), numbers in zip(pairs, epochs[-1], strict=True):
            assert_close(x, images()[numbers], TOGETHER, what="`x_batch`")
        if not shuffle:
            assert_in_order(epochs[-1], what)
    return epochs


def row_numbers(y):
    cause = "A batch is a slice of the data, with its batch axis and its dtype."
    assert_tensor(y, cause, dtype=torch.int64, what="`y_batch`")
    assert y.ndim == 1, f"A batch's labels have shape {tuple(y.shape)}. {cause}"
    return (y - FIRST_LABEL).tolist()


def observe(answer, probe):
    with (
        likely("The function gives nothing to loop over.", when="not iterable"),
        likely("These batches are to be made by hand.", when="DataLoader is not allowed"),
    ):
        return answer.shared(probe, images())


@weight(4)
def test_in_order(answer):
    """Without shuffling, gives every row in order, with a short last batch"""
    checked(observe(answer, ordered_pass)[0], ORDINARY)


@weight(5)
def test_shuffled(answer):
    """With shuffling, gives every row with its label, in a new order at each call"""
    results, _ = observe(answer, shuffled_passes)
    assert_shuffled_afresh(*checked(results, SHUFFLED), "a pass with shuffle=True")


@weight(2)
@builds_on(test_in_order, test_shuffled)
def test_awkward_sizes(answer):
    """Copes with an exact fit, a batch of one, and fewer rows than a batch"""
    checked(observe(answer, awkward_passes)[0], AWKWARD)


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert observe(answer, shuffled_passes)[1], (
        "The caller's x or y was shuffled in place, and the caller still needs their order."
    )
