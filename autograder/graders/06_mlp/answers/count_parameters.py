import math

import torch
from torch import nn

from torchgrade.grader import right, wrong


@wrong("layers", says="number of tensors")
def counts_tensors(model):
    return len([p for p in model.parameters() if p.requires_grad])


@wrong("layers", says="biases are left out")
def weights_only(model):
    return sum(p.numel() for p in model.parameters() if p.requires_grad and p.ndim > 1)


@wrong("layers", says="any shape")
def linear_layers_only(model):
    linear = [module for module in model.modules() if isinstance(module, nn.Linear)]
    return sum(p.numel() for layer in linear for p in layer.parameters() if p.requires_grad)


@wrong("frozen", says="frozen")
def frozen_included(model):
    return sum(p.numel() for p in model.parameters())


@wrong("frozen", says="buffer")
def buffers_included(model):
    return sum(p.numel() for p in model.parameters() if p.requires_grad) + sum(
        buffer.numel() for buffer in model.buffers()
    )


@wrong("shared", says="counted twice")
def module_by_module(model):
    owned = (p for module in model.modules() for p in module.parameters(recurse=False))
    return sum(p.numel() for p in owned if p.requires_grad)


@wrong("int", says="not an int")
def a_tensor(model):
    return torch.tensor(sum(p.numel() for p in model.parameters() if p.requires_grad))


@wrong("oddities", says="float32")
def summed_in_float32(model):
    return int(
        torch.tensor([float(p.numel()) for p in model.parameters() if p.requires_grad]).sum()
    )


@right
def from_the_state_dict(model):
    unique = {id(value): value for value in model.state_dict(keep_vars=True).values()}
    return sum(math.prod(value.shape) for value in unique.values() if value.requires_grad)
