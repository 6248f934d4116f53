"""Probes that several exercises share."""

import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

CHANGED = (
    "Your code changes its input in place. Look for `-=` and its kin, assignment to a slice, "
    "or a method whose name ends in an underscore."
)


def call_on_copies(function, args, device="cpu"):
    """The result, and whether the arguments came through unchanged: two checks, one round trip."""
    copies = [tensor.to(device, copy=True) for tensor in args]
    result = function(*copies)
    return result, all(torch.equal(copy.cpu(), arg) for copy, arg in zip(copies, args, strict=True))


def call_each(function, cases, device="cpu"):
    """The result for each tuple of tensors, in one round trip."""
    return [function(*(tensor.to(device, copy=True) for tensor in case)) for case in cases]


def uses_an_optimizer(function, *args):
    steps = []
    with register_optimizer_step_pre_hook(lambda *_: steps.append(1)):
        function(*args)
    return bool(steps)
