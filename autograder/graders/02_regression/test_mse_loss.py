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
    side_promise,
    weight,
)

from ..special_cases import (
    FLOAT64,
    HUGE,
    MANY,
    SIZE_ONE,
    STRIDED,
    TINY,
    ZEROS,
    assert_precise,
    outcomes,
    strided,
    table,
)

pytestmark = [on_cpu, forbid("mse_loss")]


def stand_in(predictions, targets):
    return F.mse_loss(predictions, targets.view_as(predictions))


def refusals(mse_loss, shape_pairs):
    """For each pair of shapes, the kind of error that it raises, or None."""
    kinds = []
    for left, right in shape_pairs:
        try:
            mse_loss(torch.ones(left), torch.zeros(right))
            kinds.append(None)
        except Exception as error:
            kinds.append("ValueError" if isinstance(error, ValueError) else type(error).__name__)
    return kinds


def assert_mean_square(answer, shape, cause):
    predictions, targets = 3 * torch.randn(2, *shape)
    errors = predictions.double() - targets
    want = errors.square().mean()
    got = answer(predictions, targets)
    assert_tensor(got, "The loss should be one number, still held in a tensor.", shape=())
    lookalikes = {
        "This is the sum, not the mean.": errors.square().sum(),
        "The sum is divided by the number of rows, not of elements.": (
            errors.square().sum() / len(errors)
        ),
        "The errors are averaged before they are squared.": errors.mean().square(),
        "This is the root of the mean squared error.": want.sqrt(),
        "This is half the mean squared error.": want / 2,
    }
    assert_close(got, want, cause, lookalikes=lookalikes)


@weight(3)
def test_columns_and_vectors(answer):
    """Gives the mean squared difference"""
    for shape in (7, 1), (6,):
        assert_mean_square(answer, shape, "Compare your code with the formula. Do shapes change?")


@builds_on(test_columns_and_vectors)
def test_more_axes(answer):
    """Averages over every axis"""
    assert_mean_square(answer, (2, 5, 3), "Every element should count once, whatever the shape.")


@side_promise
@weight(3)
def test_refuses_other_shapes(answer):
    """Raises `ValueError` if the shapes differ"""
    pairs = [((4, 1), (4,)), ((4,), (4, 1)), ((4, 1), (4, 3)), ((2, 3), (3, 2)), ((4,), (1,))]
    pairs += [((3, 2), (5, 2)), ((1, 4), (4,)), ((2, 3, 1), (2, 3, 4))]
    pairs += [((4,), ()), ((), (1,)), ((1, 1), (1,)), ((4, 3), (4, 1)), ((2, 2), (2, 2, 2))]
    for (left, right), kind in zip(pairs, answer.probe(refusals, pairs), strict=True):
        if kind != "ValueError":
            fail(
                f"Shapes `{left}` and `{right}` raised {f'`{kind}`' if kind else 'no error'}.",
                "Not every difference in shape is refused with a `ValueError`.",
            )


@builds_on(test_columns_and_vectors)
def test_gradient(answer):
    """Can be differentiated with respect to `predictions`"""
    predictions, targets = torch.randn(2, 5, 1)
    cause = "The loss has been cut off from `predictions`, or does not follow the formula."
    with likely(cause):
        got = answer.probe(gradient, predictions, targets)
    assert_close(got, 2 * (predictions - targets) / 5, cause, what="`predictions.grad`")


def gradient(mse_loss, predictions, targets):
    leaf = predictions.requires_grad_()
    mse_loss(leaf.clone(), targets).backward()
    return leaf.grad


@side_promise
def test_arguments_unchanged(answer):
    """Leaves its arguments unchanged"""
    assert_arguments_unchanged(answer, torch.randn(4, 1), torch.randn(4, 1))


def loss_and_gradient(mse_loss, predictions, targets):
    loss = mse_loss(predictions.requires_grad_().clone(), targets)
    return loss, torch.autograd.grad(loss, predictions)[0]


@table
def special_cases():
    same = torch.randn(4)
    return {
        "Two single numbers have a loss too.": [*torch.randn(2)],
        SIZE_ONE: [*torch.randn(2, 1, 2, 1, 3, 1)],
        FLOAT64: [*torch.randn(2, 5, dtype=torch.float64)],
        TINY: [*1e-9 * torch.randn(2, 5)],
        HUGE: [*1e9 * torch.randn(2, 5)],
        ZEROS: (torch.tensor([0.0, 2, 2, 1, 0]), torch.tensor([0.0, 2, 0, 0, 3])),
        "A perfect fit has a loss and a gradient of 0. Is a root taken?": (same, same.clone()),
        "Small errors in large values are lost to rounding.": [*1e4 + torch.randn(2, 5)],
        MANY: [*torch.randn(2, 1100)],
        STRIDED: (strided(3, 3), torch.randn(3, 3)),
    }


@builds_on(test_columns_and_vectors, test_more_axes, test_gradient)
def test_special_inputs(answer):
    """Handles any shape and values, and `float64`"""
    for cause, (one, other), (loss, grad) in outcomes(answer, special_cases(), loss_and_gradient):
        errors = one.double() - other
        assert_precise(loss, errors.square().mean(), one.dtype, cause)
        assert_precise(grad, 2 * errors / one.numel(), one.dtype, cause, what="the gradient")
