import random

import torch
from torch.utils.data import DataLoader, TensorDataset

from torchgrade.grader import right, wrong


def order(n, shuffle):
    return torch.randperm(n) if shuffle else torch.arange(n)


def take(x, y, groups):
    return [(x[rows], y[rows]) for rows in groups]


@wrong("in_order", says="last batch is dropped")
def short_batch_dropped(x, y, batch_size, shuffle):
    return take(x, y, order(len(x), shuffle).split(batch_size)[: len(x) // batch_size])


@wrong("in_order", says="Every batch is full")
def chunks_for_split(x, y, batch_size, shuffle):
    return take(x, y, order(len(x), shuffle).chunk(-(-len(x) // batch_size)))


@wrong("in_order", says="keep their order")
def always_shuffled(x, y, batch_size, shuffle):
    return take(x, y, torch.randperm(len(x)).split(batch_size))


@wrong("in_order", says="Every batch is full")
def never_ends(x, y, batch_size, shuffle):
    while True:
        yield from take(x, y, order(len(x), shuffle).split(batch_size))


@wrong("awkward_sizes", says="empty batch")
def one_batch_too_many(x, y, batch_size, shuffle):
    rows = order(len(x), shuffle)
    starts = range(0, len(x) + 1, batch_size)
    return take(x, y, [rows[start : start + batch_size] for start in starts])


@wrong("awkward_sizes", says="batch axis")
def squeezed(x, y, batch_size, shuffle):
    return take(x, y, [rows.squeeze() for rows in order(len(x), shuffle).split(batch_size)])


@wrong("shuffled", says="never shuffled")
def never_shuffled(x, y, batch_size, shuffle):
    return zip(x.split(batch_size), y.split(batch_size))


@wrong("shuffled", says="come apart")
def shuffled_apart(x, y, batch_size, shuffle):
    x, y = x[order(len(x), shuffle)], y[order(len(y), shuffle)]
    return zip(x.split(batch_size), y.split(batch_size))


@wrong("shuffled", says="same seed")
def same_order_each_time(x, y, batch_size, shuffle):
    torch.manual_seed(0)
    return take(x, y, order(len(x), shuffle).split(batch_size))


@wrong("shuffled", says="exactly once")
def with_replacement(x, y, batch_size, shuffle):
    rows = torch.randint(len(x), (len(x),)) if shuffle else torch.arange(len(x))
    return take(x, y, rows.split(batch_size))


@wrong("shuffled", says="mix all the rows")
def shuffled_within_batches(x, y, batch_size, shuffle):
    groups = torch.arange(len(x)).split(batch_size)
    return take(x, y, [rows[order(len(rows), shuffle)] for rows in groups])


@wrong("inputs_unchanged", says="in place")
def shuffles_in_place(x, y, batch_size, shuffle):
    rows = order(len(x), shuffle)
    x[:], y[:] = x[rows], y[rows]
    return zip(x.split(batch_size), y.split(batch_size))


@wrong("shuffled", says="last batch always holds")
def remainder_never_shuffled(x, y, batch_size, shuffle):
    full = len(x) // batch_size * batch_size
    rows = torch.cat([order(full, shuffle), torch.arange(full, len(x))])
    return take(x, y, rows.split(batch_size))


@wrong("awkward_sizes", says="dtype")
def features_made_float32(x, y, batch_size, shuffle):
    return take(x.float(), y, order(len(x), shuffle).split(batch_size))


@right
def python_shuffle(x, y, batch_size, shuffle):
    rows = list(range(len(x)))
    if shuffle:
        random.shuffle(rows)
    return take(x, y, [rows[start : start + batch_size] for start in range(0, len(x), batch_size)])


@right
def shuffled_copies(x, y, batch_size, shuffle):
    rows = order(len(x), shuffle)
    return zip(x[rows].split(batch_size), y[rows].split(batch_size))


@wrong("in_order", says="by hand")
def built_in_loader(x, y, batch_size, shuffle):
    yield from DataLoader(TensorDataset(x, y), batch_size, shuffle)
