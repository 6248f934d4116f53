"""What a test of the overall shape misses in normal draws. True ones fail about once in 1e8."""

import math

import numpy as np
import torch


def are_related(first, second):
    correlation = torch.corrcoef(torch.stack([first.flatten(), second.flatten()]))[0, 1]
    return abs(correlation) > 6.5 / math.sqrt(first.numel())


def has_repeats(draws):
    return len(np.unique(draws.abs().numpy(force=True))) < 0.97 * draws.numel()


def flaw_in(draws):
    """For 8,000 or more draws that should be independent and standard normal; None if they are."""
    draws = draws.flatten()
    if draws.abs().max() < 3.05:
        return "No draw is far from the mean, so the normal distribution's tails are cut off."
    if has_repeats(draws):
        return "Many draws have the same size: they are reused or rounded, not independent."
    if are_related(draws[1:], draws[:-1]):
        return "Each draw is related to the one before it, so they are not independent."
    return None
