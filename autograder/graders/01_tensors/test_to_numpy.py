import numpy as np
import torch

from torchgrade.grader import (
    assert_close,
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
    SIZE_ONE,
    STRIDED,
    assert_identical,
    is_same,
    outcomes,
    strided,
    table,
)

pytestmark = on_cpu


def stand_in(tensor):
    return tensor.numpy(force=True)


def convert(to_numpy, tensors):
    return [to_numpy(tensor) for tensor in tensors], tensors


def errors_on_meta(to_numpy):
    errors = ""
    for tracked in False, True:
        try:
            to_numpy(torch.zeros(2, device="meta", requires_grad=tracked))
        except (TypeError, RuntimeError) as error:
            errors += str(error)
    return errors


def convert_tracked(to_numpy, leaf):
    leaf.requires_grad_().grad = torch.ones_like(leaf)
    return *convert(to_numpy, [leaf, leaf.clone()]), leaf.grad


def assert_same_array(got, tensor):
    want = tensor.numpy()
    assert isinstance(got, np.ndarray), "The result is not a NumPy array."
    assert got.dtype == want.dtype, (
        f"A `{want.dtype}` tensor came back as `{got.dtype}`. Was it converted on the way, "
        "or turned into a list, which has no dtype?"
    )
    assert_close(got, want, "The shape or the values changed on the way.", rtol=0, atol=0)


@weight(2)
def test_same_array(answer):
    """Keeps the shape, the values and the dtype"""
    tensors = [torch.randn(2, 1, 3), torch.randn(()).double(), torch.randint(9, (4,))]
    for got, tensor in zip(answer.probe(convert, tensors)[0], tensors, strict=True):
        assert_same_array(got, tensor)


@weight(4)
def test_requires_grad(answer):
    """Takes tensors that require gradients, and leaves them that way"""
    x = torch.randn(3, 2)
    with likely("The tensor is still tied to autograd's record.", when="grad"):
        arrays, after, grad = answer.probe(convert_tracked, x)
    assert all(tensor.requires_grad for tensor in after), (
        "The caller's tensor no longer requires gradients: it was changed in place."
    )
    assert is_same(grad, torch.ones_like(x)), "The caller's tensor lost its gradient."
    for got, tensor in zip(arrays, after, strict=True):
        assert_same_array(got, x)
        assert is_same(tensor, x), "The caller's tensor has other values now."


@side_promise
@weight(2)
def test_other_devices(answer):
    """Takes a tensor from any device"""
    # A meta tensor has no values, so every answer fails on it: a right one, in copying to the CPU.
    assert "device type tensor to numpy" not in answer.probe(errors_on_meta), (
        "A tensor on another device reached NumPy while still on that device. "
        "NumPy reads only the CPU's memory, and CUDA is not the only other device."
    )


@table
def special_cases():
    tensors = {
        "An empty tensor has a shape too, which a list forgets.": torch.ones(0, 3),
        "A single number should give a 0-d array.": torch.randn((), requires_grad=True),
        SIZE_ONE: torch.randn(1, 1),
        STRIDED: strided(2, 3),
        MANY: torch.randn(1100),
        FLOAT64: torch.randn(3, dtype=torch.float64, requires_grad=True),
        "`float16` should stay `float16`.": torch.randn(3).half(),
        "Booleans should stay booleans.": torch.tensor([True, False]),
        "Bytes should stay bytes.": torch.tensor([0, 255], dtype=torch.uint8),
        HUGE: torch.randint(2**60, (3,)),
        "`nan` and `inf` are values too.": torch.tensor([torch.nan, -torch.inf, 1e-30]),
    }
    return {cause: (tensor,) for cause, tensor in tensors.items()}


@builds_on(test_same_array, test_requires_grad)
def test_special_tensors(answer):
    """Takes any shape, layout, dtype and values"""
    for cause, (tensor,), got in outcomes(answer, special_cases()):
        assert isinstance(got, np.ndarray), f"The result is not a NumPy array. {cause}"
        assert_identical(torch.from_numpy(got), tensor.detach(), cause)
