from itertools import islice
from unittest.mock import patch

import numpy as np
import torch
from torch.utils.data import DataLoader

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    fail,
    likely,
    once,
    side_promise,
    weight,
)

from .epochs import assert_each_row_once, assert_in_order, assert_shuffled, assert_sizes
from .snapshots import snapshot

TOGETHER = "Features and labels have come apart, or were altered: both take the same row numbers."
AS_GIVEN = "A batch holds rows as they were given, with their dtype and a batch axis."


def data(rows, *shape):
    """Each row has a label of its own, which tells where it came from."""
    return torch.randn(rows, *shape), torch.randperm(rows) - 2


@once
def ordinary():
    return [(*data(23, 2, 3), 10, False, 1)]


@once
def shuffled():
    return [(*data(53, 2), 25, True, 16)]


@once
def awkward():
    """Each case is x, y, the batch size, whether to shuffle, and the number of passes."""
    x, y = data(5, 2, 1, 3)
    return [
        (*data(8, 4), 4, False, 1),
        (*data(1, 1), 5, False, 1),
        (*data(2), 1, True, 1),
        (*data(13), 32, True, 1),
        (*data(14, 1), 7, True, 1),
        (*data(1030), 1025, True, 1),
        (x.double().transpose(1, 3) / 3, y.double() / 3, 4, True, 1),
        (torch.ones(5, 2, dtype=torch.uint8), torch.tensor([1, 0, 1, 1, 0]).byte(), 2, False, 1),
        (torch.tensor([[0.0], [torch.nan], [1e30]]), y[:3] + 2**53, 2, False, 1),
    ]


def refuse_loader(loader):
    raise RuntimeError("a DataLoader is not allowed here")


def packed(epochs):
    """Each pass's batch sizes, and all features and labels end to end. None if ill-formed."""
    batches = [batch for epoch in epochs for batch in epoch]
    if not all(map(is_pair_of_tensors, batches)):
        return None
    if any(not x.ndim or y.ndim != 1 or len(x) != len(y) for x, y in batches):
        return None
    sizes = [[len(y) for _, y in epoch] for epoch in epochs]
    row_shapes = {tuple(x.shape[1:]) for x, _ in batches}
    return sizes, [torch.cat(parts) for parts in zip(*batches, strict=True) if len(row_shapes) == 1]


def is_pair_of_tensors(batch):
    return isinstance(batch, tuple | list) and len(batch) == 2 and all(map(torch.is_tensor, batch))


def passes(minibatches, cases):
    """A case's passes are all begun before any is finished. One that never ends is cut short."""
    results, unchanged = [], True
    with patch.object(DataLoader, "__iter__", refuse_loader):
        for x, y, batch_size, shuffle, count in cases:
            x, y = x.clone(), y.clone()
            before, most = snapshot(x, y), len(x) // batch_size + 3
            epochs = (iter(minibatches(x, y, batch_size, shuffle)) for _ in range(count))
            begun = [(list(islice(epoch, 1)), epoch) for epoch in epochs]
            results.append(packed([[*first, *islice(rest, most)] for first, rest in begun]))
            unchanged &= snapshot(x, y) == before
    return results, unchanged


def ordered_pass(minibatches, cases):
    return passes(minibatches, cases)


def shuffled_passes(minibatches, cases):
    return passes(minibatches, cases)


def awkward_passes(minibatches, cases):
    return passes(minibatches, cases)


def observe(answer, probe, cases):
    with (
        likely("The function gives nothing to loop over.", when="not iterable"),
        likely("These batches are to be made by hand.", when="DataLoader is not allowed"),
    ):
        return answer.shared(probe, cases)


def orders_of(result, x, y, batch_size, what):
    """The row numbers of each pass, once every pass is known to be whole."""
    if result is None:
        fail(
            f"For x of shape {tuple(x.shape)}, a batch is not features and as many labels.",
            AS_GIVEN,
        )
    sizes, data = result
    for epoch in sizes:
        assert_sizes(epoch, len(x), batch_size, what)
    assert data, f"The features' shape differs from batch to batch. {AS_GIVEN}"
    assert_tensor(data[0], AS_GIVEN, dtype=x.dtype, what="`x_batch`")
    assert_tensor(data[1], AS_GIVEN, dtype=y.dtype, what="`y_batch`")
    orders = [row_numbers(labels, y.tolist()) for labels in data[1].view(-1, len(y)).tolist()]
    for order in orders:
        assert_each_row_once(order, len(x), what)
    if not torch.equal(data[0], want := x[np.concatenate(orders)]):
        cause = TOGETHER if data[0].shape == want.shape else AS_GIVEN
        assert_close(data[0], want, cause, what="the joined features", rtol=0, atol=0)
    return orders


def row_numbers(got, labels):
    if got == labels:
        return list(range(len(labels)))
    row_of = {label: row for row, label in enumerate(labels)}
    if not row_of.keys() >= set(got):
        fail("Some labels are not those of y.", AS_GIVEN)
    return [row_of[label] for label in got]


def assert_passes(answer, probe, cases):
    for case, result in zip(cases, observe(answer, probe, cases)[0], strict=True):
        x, y, batch_size, shuffle, _ = case
        what = f"a pass with shuffle={shuffle}"
        orders = orders_of(result, x, y, batch_size, what)
        if not shuffle:
            assert_in_order(orders[0], what)
        elif len(x) >= 13:
            assert_shuffled(orders, batch_size, what)


@weight(4)
def test_in_order(answer):
    """Without shuffling, gives every row in order, with a short last batch"""
    assert_passes(answer, ordered_pass, ordinary())


@weight(5)
def test_shuffled(answer):
    """With shuffling, gives every row with its label, in a new order at each call"""
    assert_passes(answer, shuffled_passes, shuffled())


@weight(2)
@builds_on(test_in_order, test_shuffled)
def test_awkward_sizes(answer):
    """Copes with any shape and dtype, an exact fit, a batch of one, and fewer rows than a batch"""
    assert_passes(answer, awkward_passes, awkward())


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    runs = (shuffled_passes, shuffled()), (ordered_pass, ordinary()), (awkward_passes, awkward())
    assert all(observe(answer, *run)[1] for run in runs), (
        "The caller's x or y was changed in place, and the caller still needs them."
    )
