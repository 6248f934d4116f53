"""The lab's network, from torch's own layers."""

from itertools import pairwise

from torch import nn

WIDTHS = 1, 200, 100, 50, 1


def network():
    layers = [layer for sizes in pairwise(WIDTHS) for layer in (nn.Linear(*sizes), nn.ReLU())]
    return nn.Sequential(*layers[:-1])
