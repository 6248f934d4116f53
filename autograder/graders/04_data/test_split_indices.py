import random

import numpy as np
import torch
from torch.utils.data import random_split

from torchgrade.grader import assert_tensor, builds_on, fail, once, side_promise, weight

from .pairs import as_pair
from .samples import assert_random_samples


def stand_in(n, valid_fraction, seed):
    held = round(n * valid_fraction)
    parts = random_split(range(n), [n - held, held], torch.Generator().manual_seed(seed))
    return tuple(torch.tensor(part.indices, dtype=torch.int64) for part in parts)


def checked(split):
    """The two parts as arrays."""
    parts = as_pair(split, "the training rows", "the validation rows")
    for part in parts:
        assert_tensor(part, "Row numbers are int64 tensors.", dtype=torch.int64, what="a part")
        assert part.ndim == 1, f"A part has shape {tuple(part.shape)}, and should have one axis."
    return [part.numpy() for part in parts]


def assert_partition(train, valid, n):
    rows = np.concatenate([train, valid])
    if len(rows) == n and rows.min() >= 0 and rows.max() < n and np.bincount(rows).max() == 1:
        return
    if shared := len(np.intersect1d(train, valid)):
        fail(f"{shared} of {n} rows are in both parts.", "The two parts overlap.")
    fail(
        f"The parts hold {len(rows)} row numbers, and not each of 0 to {n - 1} once.",
        "A row is lost or repeated.",
    )


def assert_sizes(answer, cases):
    """`cases` maps the arguments to the likely cause of a wrong size. Gives the held-out parts."""
    held_out = []
    for (n, fraction, seed), split in zip(cases, answer.each(cases), strict=True):
        train, valid = checked(split)
        assert_partition(train, valid, n)
        if len(valid) != (want := round(n * fraction)):
            is_swapped = len(train) == want and abs(len(valid) - want) > 1
            fail(
                f"With n={n} and valid_fraction={fraction}, validation has {len(valid)} rows, "
                f"not {want}.",
                "The two parts are swapped." if is_swapped else cases[n, fraction, seed],
            )
        held_out.append(valid)
    return held_out


@weight(3)
def test_partition(answer):
    """Puts every row in exactly one part, of the right size"""
    cause = "The size is rounded to the nearest whole number."
    assert_sizes(answer, dict.fromkeys([(47, 0.25, 3), (41, 0.1, 4), (10, 0.7, 5)], cause))


@builds_on(test_partition)
def test_any_size(answer):
    """Copes with an empty part, a size that ends in a half, and many rows"""
    empty = "No rows at all is a valid size for either part."
    half = "The size is Python's `round` of that very product, which takes a half to the even side."
    cases = {
        **dict.fromkeys([(6, 0.0, 1), (6, 1.0, 1), (1, 0.2, 1)], empty),
        **dict.fromkeys([(14, 0.25, 1), (5, 0.5, 1), (45, 0.7, 1)], half),
        (
            33_000,
            0.31234,
            1,
        ): "The size follows `valid_fraction` exactly, however many rows there are.",
    }
    assert_random_samples(assert_sizes(answer, cases)[-1:], 33_000)


@once
def seeds():
    """The first two come twice. Many would equal 0 if they were cut short or replaced."""
    secret = int(torch.randint(2**20, 2**30, ()))
    round_ones = [42, 100, 123, 1234, 2**16, 10**9, 2**31 - 1, 2**31]
    return [0, secret, 0, secret, secret + 1, *round_ones, *range(1, 23)]


def draw():
    return torch.rand(()).item(), np.random.rand(), random.random()


def seed_globals(seed):
    torch.default_generator.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)


def split_among_other_draws(split_indices, seeds):
    """Each split starts from another global state."""
    splits, sizes = [], set()
    for seed in seeds:
        draw()
        parts = split_indices(100, 0.5, seed)
        splits.append(torch.cat([*parts]))
        sizes.add(len(parts[1]))
        parts[1][:] = 0  # what a caller does with one split must not reach the next
    seed_globals(7)
    undisturbed = draw()
    seed_globals(7)
    for case in (20, 0.3, seeds[0]), (300, 0.3, seeds[1]), (5, 0.0, 1):
        split_indices(*case)
    return (torch.cat(splits), sizes), draw() == undisturbed


@weight(3)
@builds_on(test_partition)
def test_seeded(answer):
    """Chooses rows at random, by the seed alone"""
    rows, sizes = answer.shared(split_among_other_draws, seeds())[0]
    assert sizes == {50} and len(rows) == 100 * len(seeds()), (
        "With n=100 and valid_fraction=0.5, the parts do not always have 50 rows each."
    )
    splits = rows.long().numpy().reshape(-1, 100)
    assert (splits[:2] == splits[2:4]).all(), (
        "One seed gave two different splits: the draw does not come from a new generator with it."
    )
    assert (np.sort(splits) == np.arange(100)).all(), "Under some seeds a row is lost or repeated."
    assert_random_samples(splits[2:, 50:], 100)


@side_promise
@builds_on(test_partition)
def test_global_generators(answer):
    """Leaves the global random generators alone"""
    assert answer.shared(split_among_other_draws, seeds())[1], (
        "A global generator was seeded or drawn from, which changes every later random number."
    )
