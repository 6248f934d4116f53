import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_follows_device,
    assert_tensor,
    builds_on,
    fail,
    forbid,
    likely,
    seconds,
    side_promise,
    weight,
)

from .chance import is_plausible, neighbours_both

pytestmark = forbid("dropout")

NO_RETURN = "Is a `return` missing?"


def stand_in(x, p, training):
    return F.dropout(x, p, training)


def draw(*shape):
    """Of both signs and never near 0, so that a zero can only be a dropped value."""
    return (1 + torch.rand(shape)) * (2 * torch.randint(2, shape) - 1)


def drop(answer, x, p):
    got = answer(x, p, True)
    assert_tensor(got, "Dropout keeps the shape of its input.", shape=x.shape)
    return got


def call_repeatedly(dropout, x, p, times, device):
    return torch.stack([dropout(x.to(device, copy=True), p, True) for _ in range(times)])


def backpropagate(dropout, x, upstream, training, device):
    leaf = x.to(device).requires_grad_()
    output = dropout(leaf.clone(), 0.4, training)
    if output.requires_grad:
        output.backward(upstream.to(device))
    return output.detach(), leaf.grad


@weight(2)
def test_independent(answer):
    """Draws for each element on its own"""
    for shape in ((60, 80), (14, 16, 18), (6, 8, 10, 12)):
        dropped = drop(answer, draw(*shape), 0.5) == 0
        share = dropped.float().mean().item()
        assert share > 0, "In training, with p = 0.5, nothing was dropped."
        assert share < 1, "With p = 0.5, everything was dropped. Is there one draw for all?"
        for axis in range(len(shape)):
            if not is_plausible(neighbours_both(dropped, axis), share**2):
                fail(
                    f"In a tensor of shape {shape}, whether an element was dropped depended on "
                    f"its neighbour along axis {axis}.",
                    "One draw is shared along an axis.",
                )


@seconds(20)  # time enough for a Python loop over the elements
@weight(2)
@builds_on(test_independent)
def test_rate(answer):
    """Zeroes a share p of the elements"""
    for p, shape in ((0.03, (40_000,)), (0.37, (250, 400)), (0.96, (20, 40, 50))):
        dropped = drop(answer, draw(*shape), p) == 0
        if not is_plausible(dropped, p):
            swapped = is_plausible(dropped, 1 - p)
            fail(
                f"With p = {p}, {dropped.float().mean():.1%} of the elements became 0.",
                "p is the probability of dropping an element, not of keeping it."
                if swapped
                else "Each element needs its own draw, which drops it with probability p.",
            )


@weight(2)
def test_scale(answer):
    """Divides the survivors by 1 - p"""
    for p, shape in ((0.3, (6, 11)), (0.995, (70, 90))):
        x = draw(*shape)
        got = drop(answer, x, p)
        assert got.any(), f"With p = {p}, none of {x.numel():,} elements survived."
        survivors = x.double() * (got != 0)
        lookalikes = {
            "The survivors are not rescaled.": survivors,
            "The survivors are divided by p.": survivors / p,
            "The survivors are made smaller, not larger.": survivors * (1 - p),
            "The scale follows this call's mask, not p.": survivors / (got != 0).double().mean(),
        }
        cause = "Each element should become either 0 or itself over 1 - p."
        assert_close(got, survivors / (1 - p), cause, lookalikes=lookalikes)
    x = draw(2, 3)
    with likely("p = 0 is allowed."):
        assert_close(answer(x, 0.0, True), x, "With p = 0 nothing is dropped or scaled.")


@weight(2)
def test_afresh(answer, device):
    """Draws a new mask at every call, and any mask can come up"""
    # One of the 16 masks stays away from 300 calls with probability 6e-8.
    with likely(NO_RETURN, when="NoneType"):
        outputs = answer.probe(call_repeatedly, draw(2, 2), 0.5, 300, device)
    masks = len((outputs == 0).flatten(1).unique(dim=0))
    assert masks > 1, "Every call dropped the same elements. Is the mask kept, or a seed set?"
    if masks < 16:
        fail(
            f"Only {masks} of the 16 masks of a 2 by 2 tensor came up in 300 calls.",
            "Elements share a draw, or a fixed number of them is dropped.",
        )


@side_promise
@weight(2)
def test_not_training(answer):
    """Changes nothing when not training"""
    x = draw(7, 9)
    lookalikes = {"The values are scaled outside training.": x * 0.4}
    cause = "Outside training nothing is dropped and nothing is scaled."
    assert_close(answer(x, 0.6, False), x, cause, lookalikes=lookalikes)


@side_promise
def test_gradients(answer, device):
    """Is differentiable: gradients flow through the survivors only"""
    x, upstream = draw(6, 11), draw(6, 11)
    for training in (True, False):
        with likely(NO_RETURN, when="NoneType"):
            output, gradient = answer.probe(backpropagate, x, upstream, training, device)
        assert gradient is not None, "No gradient reached `x`: the graph is cut."
        cause = "The gradient does not pass through the same mask and scale as the values."
        assert_close(gradient, upstream * output / x, cause, what="the gradient")


@side_promise
def test_good_manners(answer):
    """Keeps the dtype and the device, and leaves its argument alone"""
    x = draw(6, 11)
    assert_arguments_unchanged(answer, x, 0.5, True)
    assert_tensor(answer(x.double(), 0.5, True), "A cast loses precision.", dtype=torch.float64)
    assert_follows_device(answer, x, 0.5, True)
