from itertools import product
from numbers import Integral

from torchgrade.grader import builds_on, fail, is_close, side_promise, weight


def stand_in(size, kernel, stride=1, padding=0):
    return len(range(0, size + 2 * padding - kernel + 1, stride))


def call_on_each(function, cases):
    return [function(*args, **kwargs) for args, kwargs in cases]


def grid(strides, paddings):
    """Every remainder of every stride, a kernel that only just fits, and one large image."""
    sizes, kernels = (1, 2, 3, 5, 6, 7, 8, 28, 1025), (1, 2, 3, 4, 7, 28)
    settings = product(sizes, kernels, strides, paddings)
    return [(args, {}) for args in settings if args[1] <= args[0] + 2 * args[3]]


def assert_sizes(answer, cases_by_cause):
    cases = [(*case, cause) for cause, some in cases_by_cause.items() for case in some]
    sizes = answer.probe(call_on_each, [case[:2] for case in cases])
    for (args, kwargs, cause), got in zip(cases, sizes, strict=True):
        want = stand_in(*args, **kwargs)
        if not (got == want if isinstance(got, int) else is_close(got, want, rtol=0)):
            shown = ", ".join([*map(str, args), *(f"{k}={v}" for k, v in kwargs.items())])
            fail(f"conv_output_size({shown}) gave {got!r}, and `nn.Conv2d` gives {want}.", cause)


@weight(2)
def test_plain(answer):
    """Counts the places where the kernel fits"""
    cause = "Count the places on a small example: is the first one included, and the last?"
    defaults = [((28, 5), {}), ((9, 4), {}), ((), {"size": 6, "kernel": 3})]
    assert_sizes(
        answer, {cause: grid([1], [0]), "The defaults are a stride of 1 and no padding.": defaults}
    )


@weight(2)
@builds_on(test_plain)
def test_padding(answer):
    """Allows for padding"""
    cases = [*grid([1], [1, 2, 12]), ((12, 3), {"padding": 1})]
    assert_sizes(answer, {"Padding is added on both sides, whatever the kernel's size.": cases})


@weight(3)
@builds_on(test_plain)
def test_stride(answer):
    """Allows for a stride, also one that leaves pixels over"""
    cause = "Only whole steps count, and the first window takes no step at all."
    unpadded = [*grid([2, 3, 5, 32], [0]), ((12, 3), {"stride": 2})]
    padded = grid([2, 3], [1, 4])
    exact = [((3 + steps * stride, 3, stride), {}) for stride in range(4, 110) for steps in (1, 3)]
    assert_sizes(
        answer,
        {
            cause: unpadded,
            "The kernel strides over the padding too.": padded,
            "A float can fall just short of the whole number that it stands for.": exact,
        },
    )


@side_promise
def test_int(answer):
    """Returns an int"""
    cause = "A size must be an int, and `/` always gives a float."
    for size in answer.probe(
        call_on_each, [((28, 5), {}), ((9, 3, 2, 1), {}), ((8, 3, 2), {}), ((3, 3), {})]
    ):
        if not isinstance(size, Integral) or isinstance(size, bool):
            fail(f"The result is of type {type(size).__name__}.", cause)
