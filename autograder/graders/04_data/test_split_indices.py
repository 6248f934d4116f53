import random

import numpy as np
import torch
from torch.utils.data import random_split

from torchgrade.grader import assert_tensor, builds_on, fail, once, side_promise, weight

from .pairs import as_pair


def stand_in(n, valid_fraction, seed):
    held = round(n * valid_fraction)
    parts = random_split(range(n), [n - held, held], torch.Generator().manual_seed(seed))
    return tuple(torch.tensor(part.indices, dtype=torch.int64) for part in parts)


def split_each(split_indices, cases):
    return [split_indices(*case) for case in cases]


def checked(split):
    """The two parts as lists."""
    parts = as_pair(split, "the training rows", "the validation rows")
    for part in parts:
        assert_tensor(part, "Row numbers are int64 tensors.", dtype=torch.int64, what="a part")
        assert part.ndim == 1, f"A part has shape {tuple(part.shape)}, and should have one axis."
    return [part.tolist() for part in parts]


def assert_partition(train, valid, n):
    if shared := set(train) & set(valid):
        fail(f"{len(shared)} of {n} rows are in both parts.", "The two parts overlap.")
    if sorted(train + valid) != list(range(n)):
        fail(
            f"The parts hold {len(train + valid)} row numbers, and not each of 0 to {n - 1} once.",
            "A row is lost or repeated.",
        )


def assert_sizes(answer, cases, cause):
    for (n, fraction, _), split in zip(cases, answer.probe(split_each, cases), strict=True):
        train, valid = checked(split)
        assert_partition(train, valid, n)
        if len(valid) != (want := round(n * fraction)):
            fail(
                f"With n={n} and valid_fraction={fraction}, validation has {len(valid)} rows, "
                f"not {want}.",
                "The two parts are swapped." if len(train) == want else cause,
            )


@weight(3)
def test_partition(answer):
    """Puts every row in exactly one part, of the right size"""
    cases = [(47, 0.25, 3), (41, 0.1, 4), (10, 0.7, 5)]
    assert_sizes(answer, cases, "The size is rounded to the nearest whole number.")


@builds_on(test_partition)
def test_nothing_held_out(answer):
    """Copes with an empty validation part"""
    assert_sizes(answer, [(6, 0.0, 1), (1, 0.2, 1)], "No rows at all is a valid size.")


@once
def seeds():
    secret = int(torch.randint(2, 2**31, ()))
    return [0, 0, 1, secret, secret]


def draw():
    return torch.rand(()).item(), np.random.rand(), random.random()


def seed_globals(seed):
    torch.default_generator.manual_seed(seed)
    np.random.seed(seed)
    random.seed(seed)


def split_among_other_draws(split_indices, seeds):
    """Each split starts from another global state."""
    splits = []
    for seed in seeds:
        draw()
        splits.append(split_indices(200, 0.3, seed))
    seed_globals(7)
    undisturbed = draw()
    seed_globals(7)
    split_indices(20, 0.3, seeds[-1])
    return splits, draw() == undisturbed


@weight(3)
@builds_on(test_partition)
def test_seeded(answer):
    """Chooses rows at random, by the seed alone"""
    splits = [checked(split) for split in answer.shared(split_among_other_draws, seeds())[0]]
    assert splits[0] == splits[1] and splits[3] == splits[4], (
        "One seed gave two different splits: the draw does not come from a generator with it."
    )
    held_out = [frozenset(valid) for _, valid in splits]
    for valid in held_out:
        # Of 60 random rows in 200, 18 +- 3 have their neighbour with them and 30 +- 3 are early.
        neighbours, early = sum(row + 1 in valid for row in valid), sum(row < 100 for row in valid)
        assert 1 < neighbours < 42 and 9 < early < 51, (
            "The validation rows form a block or a pattern, so sorted data would be split unfairly."
        )
    assert len(set(held_out)) == 3, "Different seeds held out the same rows: `seed` is not used."


@side_promise
def test_global_generators(answer):
    """Leaves the global random generators alone"""
    assert answer.shared(split_among_other_draws, seeds())[1], (
        "A global generator was seeded or drawn from, which changes every later random number."
    )
