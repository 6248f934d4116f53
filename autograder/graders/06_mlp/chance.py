"""Whether a count of random events is what it should be."""

import math

# A right answer strays this far less than once in 100 million comparisons.
STANDARD_ERRORS = 6


def is_plausible(events, probability):
    """`events` is a bool tensor of independent trials, enough for hundreds of each outcome."""
    error = math.sqrt(max(probability * (1 - probability), 0) / events.numel())
    return abs(events.double().mean().item() - probability) <= STANDARD_ERRORS * error + 1e-5


def neighbours_both(events, axis):
    """For disjoint pairs of neighbours along `axis`, whether the event befell both."""
    return events.unfold(axis, 2, 2).all(-1)
