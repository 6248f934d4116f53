import numpy as np
import torch

from torchgrade.grader import right, wrong


@wrong("floats", says="precision")
def keeps_float64(array):
    return torch.tensor(array)


@wrong("copies", says="share memory")
def float_does_not_copy(array):
    return torch.from_numpy(array).float()


@wrong("integers_and_booleans", says="Only some dtypes")
def only_floats_converted(array):
    tensor = torch.tensor(array)
    return tensor.float() if tensor.is_floating_point() else tensor


@wrong("special_arrays", says="0-d")
def contiguous_copy(array):
    return torch.tensor(np.ascontiguousarray(array), dtype=torch.float32)


@right
def copied_by_numpy(array):
    return torch.from_numpy(array.astype(np.float32))


@wrong("special_arrays", says="empty")
def through_a_list(array):
    return torch.tensor(array.tolist(), dtype=torch.float32)


@right
def converted_then_cloned(array):
    return torch.from_numpy(array).float().clone()
