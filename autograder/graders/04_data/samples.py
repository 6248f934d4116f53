"""Judges whether held-out rows look like a random sample."""

import numpy as np

from torchgrade.grader import fail

SIGMAS = 6.5
NEGLIGIBLE = 1e-7
UNFAIR = "Every set of rows must be as likely as any other, or sorted data is split unfairly."


def assert_random_samples(samples, n):
    """Each sample lists equally many of `n` rows, and was drawn with another seed."""
    held = np.zeros((len(samples), n), dtype=bool)
    np.put_along_axis(held, np.array(samples), True, axis=1)
    held = np.array(list({row.tobytes(): row for row in held}.values()))
    for scores in standard_scores(held):
        is_extreme = max(abs(scores).max(), abs(scores.sum()) / len(scores) ** 0.5) > SIGMAS
        is_too_even = len(scores) >= 30 and scores.std() < 0.3
        if is_extreme or is_too_even:
            fail("The validation rows form a block or a pattern.", UNFAIR)
    share = held.mean()
    if n * (share ** len(held) + (1 - share) ** len(held)) < NEGLIGIBLE:
        for row in np.flatnonzero(held.all(0) | ~held.any(0)):
            fail(f"Row {row} of {n} is in the same part under {len(held)} seeds.", UNFAIR)
    if len(held) < len(samples):
        fail(
            "Different seeds held out the same rows.", "`seed` is not used, or not as it is given."
        )


def standard_scores(held):
    """Two counts for each sample, in standard deviations from what chance gives."""
    n, size = held.shape[1], int(held[0].sum())
    rest, half = n - size, n // 2
    neighbours = (held[:, 1:] & held[:, :-1]).sum(1) - size * (size - 1) / n
    early = held[:, :half].sum(1) - size * half / n
    return (
        neighbours / (size * (size - 1) * rest * (rest + 1) / n**2 / (n - 1)) ** 0.5,
        early / (size * rest * half * (n - half) / n**2 / (n - 1)) ** 0.5,
    )
