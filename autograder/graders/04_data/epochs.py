"""Judges a pass over numbered rows: a list of batches, each a list of row numbers."""

from torchgrade.grader import fail


def assert_whole_epoch(batches, rows, batch_size, what):
    sizes = [len(batch) for batch in batches]
    want = [len(range(rows)[start : start + batch_size]) for start in range(0, rows, batch_size)]
    if sizes != want:
        fail(
            f"For {rows} rows in batches of {batch_size}, {what} has sizes {sizes}, not {want}.",
            wrong_sizes(sizes, want),
        )
    if sorted(flat(batches)) != list(range(rows)):
        fail(f"In {what}, some rows come twice and others never.", "Each row comes exactly once.")


def wrong_sizes(sizes, want):
    if sizes == want[:-1]:
        return "The last batch is dropped."
    if sizes == [*want, 0]:
        return "An empty batch follows the last row."
    return "Every batch is full, except that the last one takes what is left."


def assert_in_order(batches, what):
    if flat(batches) != sorted(flat(batches)):
        fail(f"In {what}, the rows come as {flat(batches)}.", "These rows must keep their order.")


def assert_shuffled_afresh(first, second, what):
    """With 43 rows in batches of 10, a true shuffle fails this less than once in 10^8."""
    seen = f"In {what}, the first batch holds rows {first[0]}."
    if flat(first) == sorted(flat(first)):
        fail(seen, "The rows are never shuffled.")
    if all(max(batch) - min(batch) < len(batch) for batch in first):
        fail(seen, "Neighbouring rows stay in one batch: the shuffle must mix all the rows.")
    if set(map(frozenset, first)) == set(map(frozenset, second)):
        fail(
            f"In {what}, two passes gave the same batches.",
            "The rows are shuffled only once, or always with the same seed.",
        )


def flat(batches):
    return [row for batch in batches for row in batch]
