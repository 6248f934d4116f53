from itertools import islice
from unittest.mock import patch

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
    return [(*data(53, 2, 3), 25, True, 20)]


@once
def awkward():
    """Each case is x, y, the batch size, whether to shuffle, and the number of passes."""
    exact_fit, one_left_over = (*data(8, 4), 4), (*data(5, 1), 4)
    x, y = data(6, 2, 1, 3)
    return [
        *((*case, shuffle, 1) for case in (exact_fit, one_left_over) for shuffle in (False, True)),
        (*data(1, 1), 5, False, 1),
        (*data(13), 1, True, 1),
        (*data(13, 2), 32, True, 1),
        (*data(1100), 100, True, 1),
        (*data(1030), 1025, False, 1),
        (x.double().transpose(1, 3) / 3, y.double() / 3, 4, True, 1),
        (y[:, None] + 2**40, y + 2**53, 4, True, 1),
        (torch.ones(5, 2, dtype=torch.uint8), torch.tensor([1, 0, 1, 1, 0]).byte(), 2, False, 1),
        (torch.tensor([[0.0], [torch.nan], [1e30]]), y[:3], 2, False, 1),
    ]


def refuse_loader(loader):
    raise RuntimeError("a DataLoader is not allowed here")


def packed(batches):
    """For x and for y, the batches' shapes and all their values. None unless they are pairs."""
    for batch in batches:
        is_pair = isinstance(batch, tuple | list) and len(batch) == 2
        if not is_pair or not all(map(torch.is_tensor, batch)):
            return None
    return [
        ([tuple(part.shape) for part in parts], torch.cat([part.reshape(-1) for part in parts]))
        for parts in zip(*batches, strict=True)
    ]


def passes(minibatches, cases):
    """A case's passes are all begun before any is finished. One that never ends is cut short."""
    results, unchanged = [], True
    with patch.object(DataLoader, "__iter__", refuse_loader):
        for x, y, batch_size, shuffle, count in cases:
            x, y = x.clone(), y.clone()
            before, most = snapshot(x, y), len(x) // batch_size + 3
            epochs = (iter(minibatches(x, y, batch_size, shuffle)) for _ in range(count))
            begun = [(list(islice(epoch, 1)), epoch) for epoch in epochs]
            results.append([packed([*first, *islice(rest, most)]) for first, rest in begun])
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


def assert_batch_shapes(epoch, x, y, batch_size, what):
    assert epoch is not None, "A batch is not a pair of tensors: the features, then the labels."
    if not epoch:
        assert_sizes([], len(x), batch_size, what)
    for name, given, (shapes, values) in zip("xy", (x, y), epoch, strict=True):
        for shape in shapes:
            if not shape or shape[1:] != given.shape[1:]:
                seen = f"For {name} of shape {tuple(given.shape)}, a batch has shape {shape}."
                fail(seen, AS_GIVEN)
        assert_sizes([shape[0] for shape in shapes], len(x), batch_size, what)
        assert_tensor(values, AS_GIVEN, dtype=given.dtype, what=f"`{name}_batch`")


def order_of(epoch, x, y, what):
    (_, got_x), (_, got_y) = epoch
    if torch.equal(got_y, y):
        order = list(range(len(y)))
    else:
        row_of = {label: row for row, label in enumerate(y.tolist())}
        order = [row_of.get(label) for label in got_y.tolist()]
        if None in order:
            fail(f"In {what}, some labels are not those of y.", AS_GIVEN)
    assert_each_row_once(order, len(x), what)
    if not torch.equal(got_x := got_x.view(x.shape), want := x[order]):
        assert_close(got_x, want, TOGETHER, what="an epoch's features", rtol=0, atol=0)
    return order


def assert_passes(answer, probe, cases):
    for case, epochs in zip(cases, observe(answer, probe, cases)[0], strict=True):
        x, y, batch_size, shuffle, _ = case
        what, orders = f"a pass with shuffle={shuffle}", []
        for epoch in epochs:
            assert_batch_shapes(epoch, x, y, batch_size, what)
            orders.append(order_of(epoch, x, y, what))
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
