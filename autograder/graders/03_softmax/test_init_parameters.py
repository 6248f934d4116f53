"""Each statistic may stray 6 standard errors, so a right answer fails under once in 10^6 seeds."""

import math

import numpy as np
import torch
from torch import nn

from torchgrade.grader import assert_close, assert_tensor, fail, side_promise, weight

# A tiny fan-in tells n from n + 1; a large one tells 1/n from 1/sqrt(n).
SHAPES = [(2, 1500), (12000, 2), (2, 1500), (1, 1)]
OWN_DRAW = "Each weight needs a random draw of its own."
NOT_NORMAL = "The draws do not come from a normal distribution."


def stand_in(in_features, classes):
    weights = nn.init.normal_(torch.empty(in_features, classes), std=in_features**-0.5)
    return weights.requires_grad_(), torch.zeros(classes, requires_grad=True)


def draw(init_parameters, shapes):
    pairs = [init_parameters(*shape) for shape in shapes]
    tensors = [one for pair in pairs if isinstance(pair, tuple | list) for one in pair]
    tensors = list(filter(torch.is_tensor, tensors))
    are_new = len({tensor.data_ptr() for tensor in tensors}) == len(tensors)
    return pairs, all(tensor.is_leaf for tensor in tensors), are_new


def drawn(answer):
    """The (weight, bias) pairs, once their shapes are known to be right."""
    pairs, _, _ = answer.shared(draw, SHAPES)
    for shape, pair in zip(SHAPES, pairs, strict=True):
        is_pair = isinstance(pair, tuple | list) and len(pair) == 2
        assert is_pair, "The result is not a pair: the weight, then the bias."
        cause = "The weight has a row for each input and a column for each class."
        assert_tensor(pair[0], cause, shape=shape, what="the weight")
        assert_tensor(pair[1], "The bias has one entry a class.", shape=shape[1:], what="the bias")
    return pairs


@weight(4)
def test_weight_scale(answer):
    """Weights are fresh normal draws with standard deviation 1/sqrt(in_features)"""
    first, large, repeat, single = (w.detach().double().numpy() for w, _ in drawn(answer))
    for weights in (large, first):
        assert_scaled_normal(weights)
    assert not np.array_equal(first, repeat), (
        "Two calls gave the same weights. Is the generator seeded inside the function?"
    )
    if len(np.unique(np.abs([first, repeat]))) < 0.95 * 2 * first.size:
        fail("The same values occur again and again among the weights.", OWN_DRAW)
    # Of 24,000 normal draws, 23 are expected this far out.
    if not np.abs(large).max() > 3.3 / math.sqrt(len(large)):
        fail("No weight lies far out: the tails are cut off.", NOT_NORMAL)
    if not np.isfinite(single).all() or abs(single.item()) in (0, 1):
        fail(
            f"A single weight came out as {single.item():g}.",
            "The draws are adjusted by their own mean or spread, so they are not independent.",
        )


def assert_scaled_normal(weights):
    fan_in, classes = weights.shape
    unit = weights * math.sqrt(fan_in)
    mean, spread, error = unit.mean(), unit.std(), 1 / math.sqrt(unit.size)
    seen = f"With {fan_in} inputs, the weights"
    if not spread > 1e-6:
        fail(f"{seen} are all alike.", OWN_DRAW)
    if not abs(mean) < 6 * spread * error:
        fail(f"{seen} average {weights.mean():.3g}.", "The draws are not centred on 0.")
    if not abs(spread - 1) < 6 * error / math.sqrt(2):
        fail(
            f"{seen} have standard deviation {weights.std():.3g}, not {fan_in**-0.5:.3g}.",
            wrong_scale(weights.std(), fan_in, classes),
        )
    for products in (unit[1:] * unit[:-1], unit[:, 1:] * unit[:, :-1]):
        if not abs(products.mean()) < 6 / math.sqrt(products.size):
            fail(f"{seen} are correlated with their neighbours.", OWN_DRAW)
    tails = (np.abs(unit) > 2).mean()
    if not abs(tails - 0.0455) < 6 * error * math.sqrt(0.0455):
        observed = f"{seen} lie over 2 standard deviations out {tails:.1%} of the time, not 4.6%."
        fail(observed, NOT_NORMAL)


def wrong_scale(spread, fan_in, classes):
    causes = {
        1: "The draws are not scaled at all.",
        1 / fan_in: "The scale is the wanted variance, not the standard deviation.",
        classes**-0.5: "The scale follows the number of classes, not of inputs.",
        fan_in**0.5: "The scale grows with the number of inputs, where it should shrink.",
    }
    matches = (cause for scale, cause in causes.items() if abs(spread / scale - 1) < 0.1)
    return next(matches, "Compare the scale with the one in the statement.")


@side_promise
def test_zero_bias(answer):
    """The bias is zero"""
    for _, bias in drawn(answer):
        cause = "No class should be favoured at the start."
        assert_close(bias, torch.zeros(bias.shape), cause, what="the bias", atol=0)


@weight(3)
def test_trainable(answer):
    """Both are new float32 leaves that require gradients"""
    for pair in drawn(answer):
        for name, tensor in zip(("the weight", "the bias"), pair, strict=True):
            assert_tensor(tensor, "NumPy's numbers are float64.", dtype=torch.float32, what=name)
            assert tensor.requires_grad, f"Autograd does not track {name}, so it cannot be trained."
    _, are_leaves, are_new = answer.shared(draw, SHAPES)
    assert are_new, "Two calls share a tensor, so training one model would change the other."
    assert are_leaves, (
        "A tensor is not a leaf, so it will get no .grad: it was computed from a tensor that "
        "already required gradients."
    )
