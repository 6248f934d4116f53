import numpy as np
import torch

from torchgrade.grader import (
    assert_close,
    builds_on,
    likely,
    on_cpu,
    weight,
)

from ..special_cases import (
    EQUAL_SIZES,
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

pytestmark = on_cpu


def stand_in(x):
    x.sub_(torch.mean(x, 0))


def centre_part(centre_in_place, whole, part):
    centre_in_place(whole if part is None else whole[part])
    return whole


@weight(5)
def test_centres_columns(answer):
    """Centres each column of the caller's tensor"""
    for shape in (6, 4), (1, 3):
        x = torch.randn(shape) + 2
        with likely("The means do not line up with the columns.", when="size"):
            got = answer.probe(centre_part, x, None)
        assert_close(
            got,
            x.double() - x.double().mean(0),
            "Each column should lose its own mean, as it was before any row changed.",
            what="`x` afterwards",
            lookalikes={
                "The caller's tensor did not change: only a new tensor was centred.": x,
                "One mean was taken over the whole tensor.": x - x.mean(),
                "The rows were centred, not the columns.": x - x.mean(1, keepdim=True),
            },
        )


@weight(2)
@builds_on(test_centres_columns)
def test_writes_through_a_view(answer):
    """Changes the tensor that a view belongs to"""
    whole, part = torch.randn(7, 6) + 2, np.s_[1:6, ::2]
    want = whole.double()
    want[part] -= want[part].mean(0)
    with likely("A view's elements need not lie side by side in memory.", when="view"):
        got = answer.probe(centre_part, whole, part)
    assert_close(
        got,
        want,
        "The view's columns should be centred, and nothing else changed.",
        what="the larger tensor afterwards",
        lookalikes={"The result went into new memory, not into the view's own.": whole},
    )


@table
def special_cases():
    noise = torch.randn(6, 3)
    tensors = {
        EQUAL_SIZES: torch.randn(4, 4),
        SIZE_ONE: torch.randn(5, 1) + 1,
        FLOAT64: torch.randn(5, 3, dtype=torch.float64),
        TINY: 1e-12 * torch.randn(5, 3),
        HUGE: 1e12 * torch.randn(5, 3),
        ZEROS: torch.tensor([[0.0, 4, 1], [0, 4, 1], [6, 4, -5]]),
        MANY: torch.randn(1100, 2) + 1,
        f"{MANY} Here `D` is large.": torch.randn(2, 300),
        STRIDED: strided(5, 3),
        "Column means that cancel each other are not 0.": torch.tensor([[1.0, -1], [3, -3]]),
        "A small mean should be subtracted too.": noise - noise.mean(0) + 5e-4,
    }
    return {cause: (x, None) for cause, x in tensors.items()}


@builds_on(test_centres_columns)
def test_special_tensors(answer):
    """Handles any sizes and values, and `float64`"""
    for cause, (x, _), got in outcomes(answer, special_cases(), centre_part):
        want = x.double() - x.double().mean(0)
        assert_precise(got, want, x.dtype, cause, scale=x.abs().max(), what="`x` afterwards")
