import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_tensor,
    builds_on,
    fail,
    forbid,
    likely,
    on_cpu,
    seconds,
    side_promise,
    weight,
)

from .chance import is_plausible, neighbours_both, repeats_itself

pytestmark = [forbid("dropout"), on_cpu]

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


def call_repeatedly(dropout, x, p, times):
    return torch.stack([dropout(x.clone(), p, True) for _ in range(times)])


def backpropagate(dropout, x, upstream, p, training):
    leaf = x.requires_grad_()
    output = dropout(leaf.clone(), p, training)
    if output.requires_grad:
        output.backward(upstream)
    return output.detach(), leaf.grad


def drop_from_expanded(dropout, row, rows):
    with torch.no_grad():
        return dropout(x=row.expand(rows, -1), p=0.5, training=True)


def assert_half_dropped(got, x, cause):
    assert_tensor(got, cause, shape=x.shape)
    assert_close(got, 2 * x * (got != 0), cause, atol=0)
    if not is_plausible(got == 0, 0.5):
        fail(f"With p = 0.5, {(got == 0).float().mean():.0%} of the elements became 0.", cause)


@seconds(20)  # time enough for a Python loop over the elements
@weight(2)
def test_independent(answer):
    """Draws for each element on its own"""
    for shape in ((60, 80), (14, 16, 18), (6, 8, 10, 12), (4, 6, 4, 6, 8)):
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
    assert not repeats_itself(drop(answer, draw(80_000), 0.5) == 0), (
        "In a long tensor, the pattern of dropped elements repeats. Are draws reused?"
    )


@seconds(20)
@weight(2)
@builds_on(test_independent)
def test_rate(answer):
    """Zeroes a share p of the elements"""
    for p, shape in ((0.003, (60_000,)), (0.37, (250, 400)), (0.96, (20, 40, 50))):
        dropped = drop(answer, draw(*shape), p) == 0
        if not is_plausible(dropped, p):
            swapped = is_plausible(dropped, 1 - p)
            fail(
                f"With p = {p}, {dropped.float().mean():.1%} of the elements became 0.",
                "p is the probability of dropping an element, not of keeping it."
                if swapped
                else "Each element needs its own draw, which drops it with probability p.",
            )


@seconds(20)
@weight(2)
def test_scale(answer):
    """Divides the survivors by 1 - p"""
    for p, shape in ((0.3, (6, 11)), (0.9995, (200, 210))):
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
        assert_close(got, survivors / (1 - p), cause, lookalikes=lookalikes, rtol=5e-4)
    x = draw(2, 3)
    with likely("p = 0 is allowed."):
        assert_close(answer(x, 0.0, True), x, "With p = 0 nothing is dropped or scaled.")


@weight(2)
def test_afresh(answer):
    """Draws a new mask at every call, and any mask can come up"""
    # One of the 16 masks stays away from 300 calls with probability 6e-8.
    with likely(NO_RETURN, when="NoneType"):
        outputs = answer.probe(call_repeatedly, draw(2, 2), 0.5, 300)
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
    x = draw(7, 9) * torch.logspace(-20, 20, 9)
    lookalikes = {"The values are scaled outside training.": x * 0.4}
    cause = "Outside training nothing is dropped and nothing is scaled."
    assert_close(answer(x, 0.6, False), x, cause, lookalikes=lookalikes, atol=0)


@builds_on(test_independent, test_rate, test_scale)
def test_unusual_inputs(answer):
    """Treats any values, shape and memory layout alike, with gradients on or off"""
    cases = {
        "Tiny and huge values are treated like any others.": (
            draw(20, 41) * torch.logspace(-30, 30, 41)
        ),
        "An axis of size 1 is kept.": draw(1, 800, 1),
        "A single element is a tensor like any other.": draw(1),
        "A transposed tensor is not contiguous.": draw(20, 40).T,
    }
    for cause, x in cases.items():
        with likely(cause):
            assert_half_dropped(answer(x, 0.5, True), x, cause)
    row, cause = draw(30), "Under `no_grad`, and for an expanded tensor, dropout works as ever."
    with likely(cause):
        got = answer.probe(drop_from_expanded, row, 30)
    assert_half_dropped(got, row.expand(30, -1), cause)
    assert (got != got[0]).any(), "Rows that share their memory also shared their mask."


@side_promise
def test_gradients(answer):
    """Is differentiable: gradients flow through the survivors only"""
    x, upstream = draw(6, 11), draw(6, 11)
    for p, training in ((0.4, True), (0.4, False), (0.0, True)):
        with likely(NO_RETURN, when="NoneType"):
            output, gradient = answer.probe(backpropagate, x, upstream, p, training)
        assert gradient is not None, "No gradient reached `x`: the graph is cut."
        cause = "The gradient does not pass through the same mask and scale as the values."
        assert_close(gradient, upstream * output / x, cause, what="the gradient")
    _, gradient = answer.probe(backpropagate, 0 * x, upstream, 0.4, True)
    assert gradient is not None and gradient.any(), (
        "Where `x` is 0, no gradient came back. A 0 that survives is not a dropped element."
    )


@side_promise
def test_good_manners(answer):
    """Gives float32, and leaves its argument alone"""
    x = draw(6, 11)
    assert_arguments_unchanged(answer, x, 0.5, True)
    cause = "A float64 mask makes the product float64."
    assert_tensor(answer(x, 0.5, True), cause, dtype=torch.float32)
