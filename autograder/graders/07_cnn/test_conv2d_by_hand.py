import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_follows_device,
    assert_gradients,
    assert_tensor,
    builds_on,
    forbid,
    likely,
    side_promise,
    weight,
)

pytestmark = forbid("conv1d", "conv2d", "conv3d", "convolution", "conv_transpose", "conv_tbc")


def stand_in(images, weight, bias, stride=1, padding=0):
    return F.conv2d(images, weight, bias, stride, padding)


def draw(images, kernels):
    return torch.randn(images), torch.randn(kernels), torch.randn(kernels[0])


def assert_convolves(answer, tensors, cause, **options):
    x, w, b = (tensor.double() for tensor in tensors)
    with likely(cause):
        got = answer(*tensors, **options)
    assert_close(
        got,
        F.conv2d(x, w, b, **options),
        cause,
        atol=1e-4,
        lookalikes={
            "The kernel is flipped; `nn.Conv2d` does not flip it.": (
                lambda: F.conv2d(x, w.flip(2, 3), b, **options)
            ),
            "The bias is not added.": lambda: F.conv2d(x, w, **options),
            "The bias is added once for each input channel.": (
                lambda: F.conv2d(x, w, b * x.shape[1], **options)
            ),
            "Each input channel overwrites the one before.": (
                lambda: F.conv2d(x[:, -1:], w[:, -1:], b, **options)
            ),
        },
    )


@weight(2)
def test_one_channel(answer):
    """Slides one kernel over one image"""
    cause = "Each output is the sum of one window times the kernel, plus the bias."
    assert_convolves(answer, draw((1, 1, 5, 5), (1, 1, 3, 3)), cause)


@weight(3)
@builds_on(test_one_channel)
def test_channels(answer):
    """Handles a batch, several channels, and images and kernels that are not square"""
    cause = "Check which axes are summed over, and that height and width are kept apart."
    assert_convolves(answer, draw((2, 3, 5, 6), (5, 3, 2, 4)), cause)


@weight(2)
@builds_on(test_one_channel, test_channels)
def test_stride(answer):
    """Moves the window by the stride"""
    cause = "A window starts `stride` pixels after the one before, down and across alike."
    assert_convolves(answer, draw((2, 2, 8, 10), (3, 2, 3, 2)), cause, stride=3)


@weight(2)
@builds_on(test_one_channel, test_channels)
def test_padding(answer):
    """Pads with zeros on all four sides"""
    cause = "The padding is zeros, on all four sides, and the stride moves over it too."
    assert_convolves(answer, draw((1, 2, 2, 3), (3, 2, 3, 3)), cause, padding=1)
    assert_convolves(answer, draw((2, 1, 3, 4), (2, 1, 3, 3)), cause, padding=2, stride=2)


@builds_on(test_one_channel, test_channels, test_stride, test_padding)
def test_unusual_inputs(answer):
    """Works for extreme shapes and values, any memory layout, and in float64"""
    x, w, b = draw((2, 2, 3, 4), (3, 2, 2, 3))
    cases = {
        "A 1 by 1 kernel is padded and strided too.": (*draw((1, 2, 3, 5), (2, 2, 1, 1)), 3, 2),
        "Every image counts, however many.": (*draw((70, 1, 1, 2), (1, 1, 1, 2)), 1, 0),
        "Every channel counts, however many.": (*draw((1, 35, 1, 1), (2, 35, 1, 1)), 1, 0),
        "A transposed tensor is not contiguous.": (x.mT, w.mT, b, 1, 0),
        "Tiny values are not rounded away.": (x * 1e-12, w, b * 1e-12, 1, 0),
        "Huge values are not capped.": (x * 1e12, w, b, 1, 0),
        "A float32 step loses the digits of float64.": (
            x.double() / 3,
            w.double() / 3,
            b.double() / 3,
            2,
            1,
        ),
    }
    with likely(
        "A kernel may be 1 by 1 or fill the image, and inputs may be float64 or transposed."
    ):
        results = answer.each(cases.values())
    for got, (cause, case) in zip(results, cases.items(), strict=True):
        want = F.conv2d(*(tensor.double() for tensor in case[:3]), *case[3:])
        # Rounding follows the size of the terms, which may cancel in the sum.
        largest_term = case[0].abs().max().item() * case[1].abs().max().item()
        error = 200 * torch.finfo(case[0].dtype).eps * (largest_term + want.abs().max().item())
        assert_close(got, want, cause, rtol=0, atol=error)
        assert_tensor(got, "A new tensor is float32 unless told otherwise.", dtype=case[0].dtype)


@builds_on(test_one_channel, test_channels, test_stride, test_padding)
def test_gradients(answer):
    """Is differentiable"""
    cause = (
        "The graph is cut: a value passes through `.item()`, `.detach()` or a new tensor, or "
        "zeros are skipped."
    )
    x, w, b = draw((2, 2, 3, 4), (3, 2, 2, 3))
    x[0], w[0], w[:, :, 0, 0] = 0, 0, 0
    assert_gradients(answer, F.conv2d, x, w, 0 * b, 2, 1, cause=cause)


@side_promise
def test_good_manners(answer):
    """Keeps the device, and leaves its arguments alone"""
    assert_arguments_unchanged(answer, *draw((1, 2, 2, 3), (2, 2, 2, 2)))
    assert_follows_device(answer, *draw((1, 1, 1, 1), (1, 1, 3, 3)), 1, 1)
