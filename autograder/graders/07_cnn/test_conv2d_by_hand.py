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


@builds_on(test_one_channel, test_channels)
def test_gradients(answer):
    """Is differentiable"""
    cause = "The graph is cut: a value passes through `.item()`, `.detach()` or a new tensor."
    assert_gradients(answer, F.conv2d, *draw((2, 2, 3, 4), (3, 2, 2, 3)), cause=cause)


@side_promise
def test_good_manners(answer):
    """Keeps the dtype and the device, and leaves its arguments alone"""
    tensors = draw((1, 2, 2, 3), (2, 2, 2, 2))
    assert_arguments_unchanged(answer, *tensors)
    cause = "A new tensor is float32 unless told otherwise."
    one_window = draw((1, 1, 1, 1), (1, 1, 3, 3))
    with likely(cause, when="Double"):
        got = answer(*(tensor.double() for tensor in one_window), 1, 1)
    assert_tensor(got, cause, dtype=torch.float64)
    assert_follows_device(answer, *one_window, 1, 1)
