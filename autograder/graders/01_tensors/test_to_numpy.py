import numpy as np
import torch

from torchgrade.grader import assert_close, is_close, likely, on_cpu, side_promise, weight

pytestmark = on_cpu


def stand_in(tensor):
    return tensor.numpy(force=True)


def convert(to_numpy, tensors):
    return [to_numpy(tensor) for tensor in tensors], tensors


def error_on_meta(to_numpy):
    try:
        to_numpy(torch.zeros(2, device="meta"))
    except (TypeError, RuntimeError) as error:
        return str(error)
    return ""


def convert_tracked(to_numpy, leaf):
    return convert(to_numpy, [leaf.requires_grad_(), leaf.clone()])


def assert_same_array(got, tensor):
    want = tensor.numpy()
    assert isinstance(got, np.ndarray), "The result is not a NumPy array."
    assert got.dtype == want.dtype, (
        f"A `{want.dtype}` tensor came back as `{got.dtype}`. Was it converted on the way, "
        "or turned into a list, which has no dtype?"
    )
    assert_close(got, want, "The shape or the values changed on the way.")


def test_same_array(answer):
    """Keeps the shape, the values and the dtype"""
    tensors = [torch.randn(2, 1, 3), torch.randn(()).double(), torch.randint(9, (4,))]
    for got, tensor in zip(answer.probe(convert, tensors)[0], tensors, strict=True):
        assert_same_array(got, tensor)


@weight(2)
def test_requires_grad(answer):
    """Takes tensors that require gradients, and leaves them that way"""
    x = torch.randn(3, 2)
    with likely("The tensor is still tied to autograd's record.", when="grad"):
        arrays, after = answer.probe(convert_tracked, x)
    assert all(tensor.requires_grad for tensor in after), (
        "The caller's tensor no longer requires gradients: it was changed in place."
    )
    for got, tensor in zip(arrays, after, strict=True):
        assert_same_array(got, x)
        assert is_close(tensor, x), "The caller's tensor has other values now."


@side_promise
def test_other_devices(answer):
    """Takes a tensor from any device"""
    # A meta tensor has no values, so every answer fails on it: a right one, in copying to the CPU.
    assert "device type tensor to numpy" not in answer.probe(error_on_meta), (
        "A tensor on another device reached NumPy while still on that device. "
        "NumPy reads only the CPU's memory, and CUDA is not the only other device."
    )
