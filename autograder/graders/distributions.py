"""How far a sample is from a distribution. True draws exceed 1 less than once in 1e8 samples."""

import math

import torch

FALSE_ALARMS = 1e-8


def distance_from_uniform(sample):
    """The Kolmogorov-Smirnov distance from U(0, 1), over its Dvoretzky-Kiefer-Wolfowitz bound."""
    ordered = sample.flatten().double().sort().values
    n = len(ordered)
    gap = (ordered - (torch.arange(n) + 0.5) / n).abs().max().item() + 0.5 / n
    return gap / math.sqrt(math.log(2 / FALSE_ALARMS) / (2 * n))


def distance_from_normal(sample):
    return distance_from_uniform(torch.special.ndtr(sample))
