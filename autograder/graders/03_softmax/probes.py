"""Probes that several exercises share."""

from torch.optim.optimizer import register_optimizer_step_pre_hook


def call_each(function, cases, device="cpu"):
    """The result for each tuple of tensors, in one round trip."""
    return [function(*(tensor.to(device) for tensor in case)) for case in cases]


def uses_an_optimizer(function, *args):
    steps = []
    with register_optimizer_step_pre_hook(lambda *_: steps.append(1)):
        function(*args)
    return bool(steps)
