import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_follows_device,
    assert_tensor,
    side_promise,
    weight,
)


def stand_in(pixels, mean=0.1307, std=0.3081):
    return pixels.movedim(-1, 1).float().div(255).sub(mean).div(std)


def draw(*shape, below=256):
    return torch.randint(below, shape, dtype=torch.uint8)


def assert_normalizes(got, pixels, mean, std):
    x = pixels.movedim(-1, 1).double()
    assert_close(
        got,
        (x / 255 - mean) / std,
        "Follow the three steps: the axes, the range 0 to 1, then `mean` and `std`.",
        lookalikes={
            "The pixels still run from 0 to 255.": (x - mean) / std,
            "The brightest pixel is 255, not 256.": (x / 256 - mean) / std,
            "The scale comes from this batch's brightest pixel.": (x / x.max() - mean) / std,
            "The statistics come from this batch.": (x - x.mean()) / x.std(),
            "The `mean` and `std` arguments are ignored.": stand_in(pixels),
            "A reshape keeps the values in their order, so it cannot move an axis.": (
                (pixels.reshape(x.shape) / 255 - mean) / std
            ),
        },
    )


@weight(3)
def test_grey_digits(answer):
    """Normalises grey images with MNIST's statistics"""
    for pixels in (draw(3, 6, 6, 1), draw(1, 4, 4, 1, below=100)):
        assert_normalizes(answer(pixels), pixels, 0.1307, 0.3081)


@weight(2)
def test_channels(answer):
    """Moves the channel axis of colour images"""
    pixels = draw(2, 4, 5, 3)
    assert_normalizes(answer(pixels), pixels, 0.1307, 0.3081)


@weight(2)
def test_other_statistics(answer):
    """Uses the mean and std that it is given"""
    pixels = draw(2, 5, 5, 1)
    assert_normalizes(answer(pixels, mean=0.45, std=0.2), pixels, 0.45, 0.2)


@side_promise
def test_good_manners(answer):
    """Gives float32 on the same device, and leaves the pixels alone"""
    pixels = draw(2, 3, 3, 1)
    assert_tensor(answer(pixels), "The model's weights are float32.", dtype=torch.float32)
    assert_arguments_unchanged(answer, pixels)
    assert_follows_device(answer, pixels)
