"""Read a network's dropout rates off its outputs, exactly, without looking at its layers.

Ones that pass dropouts of rates p, q, ... come out as 0 or as 1 / ((1 - p)(1 - q)...). Starting
them at each layer in turn gives that product from every depth, and the ratios give each rate.
"""

import math
from itertools import pairwise

import torch

from torchgrade.grader import assert_tensor, fail

from ..architecture import NOT_A_TENSOR, assert_parameters
from ..network_probes import send_ones
from .chance import is_plausible, neighbours_both

ROWS = 2000


def assert_dropout(answer, design, rates, device):
    """In training mode, `rates[k]` follows hidden layer k, and there is no other dropout."""
    assert_parameters(answer, design, device)
    ones = torch.ones(ROWS, *design.item)
    (from_input, again, with_gradients), from_biases = design.probe(
        answer, send_ones, design.rival, ones, device
    )
    found = [(size, _share_kept(output)) for size, output in from_biases]
    kept = [_share_kept(from_input), *_in_layer_order(found, design), 1.0]
    places = ["on the input", *(f"after hidden layer {k + 1}" for k in range(len(rates)))]
    for place, want, (before, after) in zip(
        [*places, "on the output"], [0, *rates, 0], pairwise(kept), strict=True
    ):
        if abs((got := 1 - before / after) - want) > 1e-3:
            fail(f"The dropout rate {place} is {abs(got):.3g}, not {want:g}.", _cause(got, want))
    assert not torch.equal(from_input, again), "Two calls in training mode dropped the same units."
    assert math.isclose(_share_kept(with_gradients), kept[0], rel_tol=1e-3), (
        "The dropout depends on whether gradients are on, and not on the mode alone."
    )


def _share_kept(output):
    assert_tensor(output, NOT_A_TENSOR)
    signals = output[:, :2]
    kept, scale = signals != 0, signals.max().item()
    assert scale > 0.999 and torch.allclose(signals[kept], torch.tensor(scale), rtol=1e-3), (
        "The dropout could not be measured: something other than linear layers, ReLU and dropout "
        "changes the values, or one mask drops the whole batch."
    )
    if not is_plausible(kept, 1 / scale):
        fail(
            f"{kept.float().mean():.0%} of the values survived, multiplied by {scale:.3g}.",
            "Dropout must rescale the survivors, and draw a new mask for each sample and layer.",
        )
    assert all(is_plausible(neighbours_both(kept, axis), scale**-2) for axis in (0, 1)), (
        "Units are dropped in groups. Is it a dropout meant for whole channels?"
    )
    return 1 / scale


def _in_layer_order(found, design):
    """Of two layers of one width, the earlier has at least as much dropout still to pass."""
    found = sorted(found)
    for shape in design.shapes[1::2]:
        index = [size for size, _ in found].index(math.prod(shape))
        yield found.pop(index)[1]


def _cause(got, want):
    if not want:
        return "There is dropout in a place where none belongs."
    if abs(got) < 1e-3:
        return (
            "A dropout is missing, misplaced, or inactive in training mode. Or is its rate "
            "shared with another model?"
        )
    return "A dropout has the wrong rate, or is applied twice."
