"""Judges passes over numbered rows: their batch sizes, and the order in which the rows come."""

from reprlib import repr as brief

import numpy as np

from torchgrade.grader import fail

from .samples import SIGMAS

MIX_ALL = "The shuffle must mix all the rows, so that any order is as likely as any other."
# In a true shuffle, each coincidence that is counted below happens about once a pass.
TOO_MANY = 16


def assert_sizes(sizes, rows, batch_size, what):
    want = [min(batch_size, rows - start) for start in range(0, rows, batch_size)]
    if sizes != want:
        fail(
            f"For {rows} rows in batches of {batch_size}, {what} has sizes {brief(sizes)} "
            f"({sum(sizes)} rows), not {brief(want)}.",
            wrong_sizes(sizes, want),
        )


def wrong_sizes(sizes, want):
    if sizes == want[:-1]:
        return "The last batch is dropped."
    if sizes == [*want, 0]:
        return "An empty batch follows the last row."
    return "Every batch is full, except that the last one takes what is left."


def assert_each_row_once(order, rows, what):
    if sorted(order) != list(range(rows)):
        fail(f"In {what}, some rows come twice, or never.", "Each row comes exactly once.")


def assert_in_order(order, what):
    if order != sorted(order):
        fail(f"In {what}, the rows come as {brief(order)}.", "These rows must keep their order.")


def assert_shuffled(orders, batch_size, what):
    """Passes over the same 13 or more rows. True shuffles fail less than once in a million."""
    rows = len(orders[0])
    seen = f"For {rows} rows in batches of {batch_size}, {what} starts {brief(orders[0])}."
    if orders[0] == sorted(orders[0]):
        fail(seen, "The rows are never shuffled.")
    orders = np.array(orders)
    if any(np.bincount(steps).max() >= TOO_MANY for steps in np.diff(orders) % rows):
        fail(f"{seen} Rows follow each other at a fixed distance.", MIX_ALL)
    if len(orders) > 1:
        assert_afresh(orders, batch_size, what)
    if max(map(abs, trends(orders))) > SIGMAS:
        fail(f"{seen} Rows stay near their places, or come in sorted runs.", MIX_ALL)


def assert_afresh(orders, batch_size, what):
    """Needs 6 or more passes over 50 or more rows, with 3 or more in the last batch."""
    passes, rows = orders.shape
    places = orders.argsort()
    followers = np.take_along_axis(np.roll(orders, -1, axis=1), places, axis=1)
    alike = (followers[:, None] == followers).sum(-1)[np.triu_indices(passes, 1)]
    if alike.max() >= TOO_MANY:
        fail(
            f"In {what}, the rows follow each other much as they did in an earlier one.",
            "The rows are shuffled only once, or with the same seed again.",
        )
    last_batches = np.sort(orders[:, (rows - 1) // batch_size * batch_size :])
    if (last_batches == last_batches[0]).all():
        fail(f"In {what}, the last batch always holds rows {last_batches[0].tolist()}.", MIX_ALL)
    for place in np.flatnonzero((orders == orders[0]).all(0)):
        fail(f"In {what}, row {orders[0, place]} always comes in the same place.", MIX_ALL)
    if passes >= 16 and not (orders == np.arange(rows)).any():
        fail(f"In {passes} passes, no row ever came in its own place.", MIX_ALL)


def trends(orders):
    """How far rows follow their places, and how often they rise, in standard deviations."""
    passes, rows = orders.shape
    centred = np.arange(rows) - (rows - 1) / 2
    correlation = (orders @ centred).mean() / (centred @ centred)
    rises = (np.diff(orders) > 0).sum(1).mean() - (rows - 1) / 2
    return correlation * (passes * (rows - 1)) ** 0.5, rises * (12 * passes / (rows + 1)) ** 0.5
