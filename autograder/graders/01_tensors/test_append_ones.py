import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_tensor,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    FLOAT64,
    HUGE,
    MANY,
    STRIDED,
    ZEROS,
    assert_identical,
    outcomes,
    strided,
    table,
)


def stand_in(x):
    return F.pad(x, (0, 1), value=1)


def device_of_result(append_ones):
    inputs = torch.empty(4, 3, device="meta"), torch.empty(1, 1, device="meta", dtype=torch.int64)
    return {append_ones(x).device.type for x in inputs}


@weight(4)
def test_last_column(answer):
    """Adds a last column of ones"""
    cases = (torch.randn(5, 3),), (torch.randn(1, 1),)
    with likely("The ones may have the wrong shape, or be joined along the wrong axis."):
        results = answer.each(cases)
    for (x,), got in zip(cases, results, strict=True):
        assert_close(
            got,
            stand_in(x),
            "The result should be `x` with exactly one more column, which holds ones.",
            lookalikes={
                "The ones come first, not last.": F.pad(x, (1, 0), value=1),
                "This adds a row, not a column.": F.pad(x, (0, 0, 0, 1), value=1),
            },
        )


@side_promise
def test_keeps_dtype(answer):
    """Keeps the dtype of `x`"""
    cause = "The ones have a dtype of their own, and joining them converted everything."
    dtypes = torch.uint8, torch.int8, torch.int32, torch.float16, torch.bfloat16, torch.float64
    results = answer.each((torch.zeros(2, 3, dtype=dtype),) for dtype in dtypes)
    for dtype, got in zip(dtypes, results, strict=True):
        assert_tensor(got, cause, dtype=dtype)


@side_promise
@weight(2)
@builds_on(test_last_column)
def test_keeps_device(answer):
    """Works on the device of `x`"""
    cause = "Part of the work is done on the CPU, or on a fixed device, and not where `x` is."
    with likely(cause):
        place = answer.probe(device_of_result)
    assert place == {"meta"}, cause


@side_promise
def test_argument_unchanged(answer):
    """Leaves `x` unchanged"""
    assert_arguments_unchanged(answer, torch.randn(4, 3))


@table
def special_cases():
    return {
        FLOAT64: (torch.randn(2, 3, dtype=torch.float64),),
        "Integers should not pass through a float dtype.": (torch.randint(2**60, (3, 2)),),
        ZEROS: (torch.zeros(3, 3),),
        "A column is added even if `x` ends in ones already.": (torch.ones(3, 2),),
        HUGE: (1e30 * torch.randn(1, 3),),
        MANY: (torch.randn(1100, 1),),
        STRIDED: (strided(2, 4),),
    }


@on_cpu
@builds_on(test_last_column, test_keeps_dtype)
def test_exact_values(answer):
    """Keeps every value exactly, whatever `x` holds"""
    for cause, (x,), got in outcomes(answer, special_cases()):
        assert_identical(got, stand_in(x), cause)
