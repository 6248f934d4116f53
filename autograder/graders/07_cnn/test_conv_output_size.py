from itertools import product
from numbers import Integral

from torchgrade.grader import builds_on, fail, is_close, side_promise, weight


def stand_in(size, kernel, stride=1, padding=0):
    return len(range(0, size + 2 * padding - kernel + 1, stride))


def call_on_each(function, cases):
    return [function(*args, **kwargs) for args, kwargs in cases]


def grid(strides, paddings):
    """Every remainder of every stride, a kernel that only just fits, and one large image."""
    sizes, kernels = (1, 2, 3, 5, 6, 7, 8, 9, 28, 1025), (1, 2, 3, 4, 7)
    settings = product(sizes, kernels, strides, paddings)
    return [(args, {}) for args in settings if args[1] <= args[0] + 2 * args[3]]


def assert_sizes(answer, cases, cause):
    for (args, kwargs), got in zip(cases, answer.probe(call_on_each, cases), strict=True):
        want = stand_in(*args, **kwargs)
        if not (got == want if isinstance(got, int) else is_close(got, want, rtol=0)):
            shown = ", ".join([*map(str, args), *(f"{k}={v}" for k, v in kwargs.items())])
            fail(f"conv_output_size({shown}) gave {got!r}, and `nn.Conv2d` gives {want}.", cause)


@weight(2)
def test_plain(answer):
    """Counts the places where the kernel fits"""
    cause = "Count the places on a small example: is the first one included, and the last?"
    assert_sizes(answer, grid([1], [0]), cause)
    cases = [((28, 5), {}), ((9, 4), {}), ((), {"size": 6, "kernel": 3})]
    assert_sizes(answer, cases, "The defaults are a stride of 1 and no padding.")


@weight(2)
@builds_on(test_plain)
def test_padding(answer):
    """Allows for padding"""
    cases = [*grid([1], [1, 2, 5]), ((12, 3), {"padding": 1})]
    assert_sizes(answer, cases, "Padding is added on both sides, whatever the kernel's size.")


@weight(3)
@builds_on(test_plain)
def test_stride(answer):
    """Allows for a stride, also one that leaves pixels over"""
    cause = "Only whole steps count, and the first window takes no step at all."
    assert_sizes(answer, [*grid([2, 3, 5], [0]), ((12, 3), {"stride": 2})], cause)
    assert_sizes(answer, grid([2, 3], [1, 4]), "The kernel strides over the padding too.")


@side_promise
def test_int(answer):
    """Returns an int"""
    cause = "A size must be an int, and `/` always gives a float."
    for size in answer.probe(call_on_each, [((28, 5), {}), ((9, 3, 2, 1), {})]):
        if not isinstance(size, Integral):
            fail(f"The result is of type {type(size).__name__}.", cause)
