import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_follows_device,
    assert_tensor,
    builds_on,
    likely,
    side_promise,
    weight,
)

STEPS = "Follow the three steps: the axes, the range 0 to 1, then `mean` and `std`."


def stand_in(pixels, mean=0.1307, std=0.3081):
    return pixels.movedim(-1, 1).float().div(255).sub(mean).div(std)


def draw(*shape, below=256):
    return torch.randint(below, shape, dtype=torch.uint8)


def assert_each(answer, cause, *cases):
    with likely(cause):
        results = answer.each(cases)
    for got, case in zip(results, cases, strict=True):
        assert_normalizes(got, cause, *case)


def assert_normalizes(got, cause, pixels, mean=0.1307, std=0.3081):
    x = pixels.movedim(-1, 1).double()
    assert_close(
        got,
        (x / 255 - mean) / std,
        cause,
        atol=3e-6 / std,
        lookalikes={
            "The pixels still run from 0 to 255.": lambda: (x - mean) / std,
            "The brightest pixel is 255, not 256.": lambda: (x / 256 - mean) / std,
            "The scale comes from this batch's brightest pixel.": lambda: (
                (x / x.max() - mean) / std
            ),
            "The statistics come from this batch.": lambda: (x - x.mean()) / x.std(),
            "The `mean` and `std` arguments are ignored.": lambda: stand_in(pixels),
            "A reshape keeps the values in their order, so it cannot move an axis.": (
                lambda: (pixels.reshape(x.shape) / 255 - mean) / std
            ),
        },
    )


@weight(3)
def test_grey_digits(answer):
    """Normalises grey images with MNIST's statistics"""
    dim_and_dark = draw(1, 4, 4, 1, below=100), draw(2, 4, 4, 1, below=2), draw(1, 1, 1, 1, below=1)
    assert_each(answer, STEPS, *((pixels,) for pixels in (draw(3, 9, 9, 1), *dim_and_dark)))


@weight(2)
@builds_on(test_grey_digits)
def test_channels(answer):
    """Moves the channel axis of colour images"""
    cause = "The channel axis is always the last, whatever the sizes and the memory layout."
    batches = draw(2, 4, 5, 3), draw(2, 3, 2, 4), draw(70, 1, 2, 7), draw(2, 3, 3, 3).mT
    assert_each(answer, cause, *((pixels,) for pixels in batches))


@weight(2)
@builds_on(test_grey_digits)
def test_other_statistics(answer):
    """Uses the mean and std that it is given"""
    pixels = draw(2, 5, 5, 1)
    assert_normalizes(answer(pixels, mean=0.45, std=0.2), STEPS, pixels, 0.45, 0.2)
    cause = "`mean` and `std` are used as they are, even 0, 1 or a very small or large one."
    assert_each(
        answer, cause, *((pixels, *pair) for pair in ((0.0, 1.0), (-0.5, 1e-4), (3.0, 40.0)))
    )


@side_promise
def test_good_manners(answer):
    """Gives float32 on the same device, and leaves the pixels alone"""
    pixels = draw(2, 3, 3, 1)
    assert_tensor(answer(pixels), "The model's weights are float32.", dtype=torch.float32)
    assert_arguments_unchanged(answer, pixels)
    assert_follows_device(answer, pixels)
