"""Whether a count of random events is what it should be."""

import math

import torch

# A right answer strays this far less than once in 100 million comparisons.
STANDARD_ERRORS = 6
SPARE_EVENTS = 12  # Bernstein's allowance for the long tail of a rare outcome


def is_plausible(events, probability):
    """`events` is a bool tensor of independent trials."""
    error = math.sqrt(max(probability * (1 - probability), 0) / events.numel())
    allowed = STANDARD_ERRORS * error + SPARE_EVENTS / events.numel()
    return abs(events.double().mean().item() - probability) <= allowed


def neighbours_both(events, axis):
    """For disjoint pairs of neighbours along `axis`, whether the event befell both."""
    return events.unfold(axis, 2, 2).all(-1)


def repeats_itself(events):
    """Whether fair coin flips agree with a shifted copy of themselves, at any shift."""
    signs = events.flatten().double() - events.double().mean()
    echoes = torch.fft.irfft(torch.fft.rfft(signs).abs() ** 2, len(signs))
    # Ten standard errors, since there are as many shifts as events.
    return echoes[1:].abs().max() > 10 * echoes[0] / math.sqrt(len(signs))
