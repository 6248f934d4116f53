"""Each statistic may stray 6 standard errors, so a right answer fails once in 10^8 seeds."""

import math

import torch
from torch import nn

from torchgrade.grader import assert_close, assert_tensor, fail, side_promise, weight

# A tiny fan-in tells n from n + 1; a large one tells 1/n from 1/sqrt(n).
SHAPES = [(2, 1500), (250, 12), (2, 1500)]
ENTRIES = 3000


def stand_in(in_features, classes):
    weights = nn.init.normal_(torch.empty(in_features, classes), std=in_features**-0.5)
    return weights.requires_grad_(), torch.zeros(classes, requires_grad=True)


def draw(init_parameters, shapes):
    pairs = [init_parameters(*shape) for shape in shapes]
    return pairs, all(getattr(tensor, "is_leaf", False) for tensor in pairs[0] or ())


def drawn(answer):
    """The (weight, bias) pairs, once their shapes are known to be right."""
    pairs, _ = answer.shared(draw, SHAPES)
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
    first, second, repeat = (weights.detach() for weights, _ in drawn(answer))
    for weights in (second, first):
        assert_scaled_normal(weights)
    assert not torch.equal(first, repeat), (
        "Two calls gave the same weights. Is the generator seeded inside the function?"
    )


def assert_scaled_normal(weights):
    fan_in, classes = weights.shape
    unit = weights * math.sqrt(fan_in)
    mean, spread = unit.mean().item(), unit.std().item()
    seen = f"With {fan_in} inputs, the weights"
    if not spread > 1e-6:
        fail(f"{seen} are all alike.", "Each weight needs a random draw of its own.")
    if not abs(mean) < 6 * spread / math.sqrt(ENTRIES):
        fail(f"{seen} average {weights.mean():.3g}.", "The draws are not centred on 0.")
    if not abs(spread - 1) < 6 / math.sqrt(2 * ENTRIES):
        fail(
            f"{seen} have standard deviation {weights.std():.3g}, not {fan_in**-0.5:.3g}.",
            wrong_scale(weights.std().item(), fan_in, classes),
        )
    if len(unit.flatten()[::7].unique()) < 0.9 * ENTRIES / 7:
        fail(f"{seen} repeat.", "Each weight needs a random draw of its own.")
    tails = (unit.abs() > 2).float().mean().item()
    if not 0.022 < tails < 0.072:
        fail(
            f"{seen} lie over 2 standard deviations out {tails:.1%} of the time, not 4.6%.",
            "The draws do not come from a normal distribution.",
        )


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
    """Both are float32 leaves that require gradients"""
    for name, tensor in zip(("the weight", "the bias"), drawn(answer)[0], strict=True):
        assert_tensor(tensor, "NumPy's numbers are float64.", dtype=torch.float32, what=name)
        assert tensor.requires_grad, f"Autograd does not track {name}, so it cannot be trained."
    assert answer.shared(draw, SHAPES)[1], (
        "A tensor is not a leaf, so it will get no .grad: it was computed from a tensor that "
        "already required gradients."
    )
