"""The probes behind `answer(...)` and the ready-made assertions. These run in the sandbox."""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

Student = Callable[..., Any]


def call(answer: Student, device: torch.device, args: Any, kwargs: dict[str, Any]) -> Any:
    return answer(*_moved(args, device), **_moved(kwargs, device))


def call_each(answer: Student, device: torch.device, cases: Sequence[bytes]) -> list[Any]:
    return [call(answer, device, pickle.loads(case), {}) for case in cases]


def arguments_after(answer: Student, device: torch.device, args: Sequence[Any]) -> Any:
    args = _moved(args, device)
    answer(*args)
    return data_in(args)


def result_devices(answer: Student, args: Sequence[Any]) -> list[str]:
    result = answer(*_moved(args, torch.device("meta")))
    return [leaf.device.type for leaf in tree_leaves(result) if isinstance(leaf, torch.Tensor)]


def gradients(
    function: Student, device: torch.device, args: Sequence[Any], upstream: torch.Tensor
) -> list[torch.Tensor] | None:
    """Of the result weighted by `upstream`, for each float argument. None if the graph is cut."""
    args = [arg.detach().requires_grad_() if is_float(arg) else arg for arg in _moved(args, device)]
    # Clones, so that changing an argument in place is not punished here a second time.
    result = function(*(arg.clone() if is_float(arg) else arg for arg in args))
    if not isinstance(result, torch.Tensor) or not result.requires_grad:
        return None
    leaves = list(filter(is_float, args))
    total = (result * upstream.to(result)).sum()
    found = torch.autograd.grad(total, leaves, allow_unused=True)
    if all(gradient is None for gradient in found):
        return None
    return [
        torch.zeros_like(leaf) if gradient is None else gradient
        for leaf, gradient in zip(leaves, found, strict=True)
    ]


def is_float(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.is_floating_point()


def data_in(args: Sequence[Any]) -> list[Any]:
    return [leaf for leaf in tree_leaves(args) if hasattr(leaf, "__array__")]


def _moved(values: Any, device: torch.device) -> Any:
    def move(value: Any) -> Any:
        if isinstance(value, torch.nn.Parameter):
            return torch.nn.Parameter(value.detach().to(device), value.requires_grad)
        if isinstance(value, torch.Tensor):
            return value.detach().to(device).requires_grad_(value.requires_grad)
        return value

    return values if device.type == "cpu" else tree_map(move, values)
