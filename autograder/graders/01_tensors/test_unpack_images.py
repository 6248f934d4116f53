import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    EQUAL_SIZES,
    FLOAT64,
    HUGE,
    MANY,
    SIZE_ONE,
    STRIDED,
    assert_identical,
    outcomes,
    strided,
    table,
)

pytestmark = on_cpu


def stand_in(flat, height, width):
    return flat.unflatten(1, (height, width, -1)).movedim(-1, 1)


def assert_unpacks(answer, shape, cause):
    images = torch.randn(shape)
    n, channels, height, width = shape
    flat = images.movedim(1, -1).reshape(n, -1)
    with likely(cause):
        got = answer(flat, height, width)
    lookalikes = {
        "The channels are still the last axis.": images.movedim(1, -1),
        "Height and width have changed places.": images.mT,
        "The numbers were reshaped but never reordered.": flat.view(shape),
    }
    assert_close(got, images, cause, lookalikes=lookalikes)


@weight(4)
def test_colour_images(answer):
    """Gives each of three channels its own plane"""
    assert_unpacks(answer, (2, 3, 4, 5), "The stored order is image, row, column, channel.")


@weight(2)
@builds_on(test_colour_images)
def test_other_sizes(answer):
    """Handles other numbers of channels and images"""
    cause = "The number of channels may be fixed, or an axis of size 1 squeezed away."
    assert_unpacks(answer, (1, 4, 3, 2), cause)
    assert_unpacks(answer, (5, 1, 2, 3), cause)


@side_promise
def test_argument_unchanged(answer):
    """Leaves `flat` unchanged"""
    assert_arguments_unchanged(answer, torch.randn(2, 60), 4, 5)


@table
def special_cases():
    return {
        "The number of channels can be anything.": (torch.randn(2, 6 * 301), 2, 3),
        EQUAL_SIZES: (torch.randn(3, 27), 3, 3),
        f"{SIZE_ONE} Here it is the height.": (torch.randn(2, 6), 1, 3),
        f"{SIZE_ONE} Here it is the width.": (torch.randn(2, 6), 3, 1),
        "An image may be a single pixel.": (torch.randn(2, 3), 1, 1),
        MANY: (torch.randn(300, 8), 2, 2),
        STRIDED: (strided(3, 12), 2, 3),
        FLOAT64: (torch.randn(2, 12, dtype=torch.float64), 3, 2),
        "Bytes should stay the same bytes.": (torch.randint(256, (2, 12), dtype=torch.uint8), 3, 2),
        HUGE: (torch.randint(2**60, (2, 12)), 3, 2),
    }


@builds_on(test_colour_images, test_other_sizes)
def test_special_images(answer):
    """Handles any sizes, and keeps the values and the dtype"""
    for cause, args, got in outcomes(answer, special_cases()):
        assert_identical(got, stand_in(*args), cause)
