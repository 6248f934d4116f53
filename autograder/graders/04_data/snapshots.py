"""Lets a probe see whether its arguments were changed."""

import torch


def snapshot(*arrays):
    """Equal for equal arrays or tensors, even where they hold NaN."""
    arrays = [x.numpy(force=True) if torch.is_tensor(x) else x for x in arrays]
    return [(x.dtype, x.shape, x.tobytes()) for x in arrays]
