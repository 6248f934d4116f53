"""Probes that examine a student's `nn.Module` without knowing a name inside it.

`call` is the constructor's `(args, kwargs)`. Parameters are told apart by size alone.
"""

import copy

import torch
from torch import nn


def predict(model, x, device):
    with torch.no_grad():
        return model(x.to(device, copy=True))


def build(cls, call, x, device):
    """A model that has seen one batch, so that lazy layers have their shapes."""
    model = cls(*call[0], **call[1]).to(device)
    predict(model, x, device)
    return model


def take_inventory(cls, call, x, device):
    """What a new model has registered, and whether calling or building it changes anything."""
    given = copy.deepcopy(call)
    model = cls(*given[0], **given[1])
    if not isinstance(model, nn.Module):
        return None
    model.to(device)
    at_first = list(model.parameters())
    predict(model, x, device)
    known = {id(p) for p in at_first}
    parameters = [p.detach() for p in model.parameters()]
    return {
        "shapes": [tuple(p.shape) for p in parameters],
        "ranges": [(p.min().item(), p.max().item()) for p in parameters],
        "made_in_forward": any(id(p) not in known for p in model.parameters()),
        "arguments_changed": given != call,
        "shared": any(id(p) in known for p in cls(*call[0], **call[1]).parameters()),
    }


def output_shapes(cls, call, batches, device):
    model = cls(*call[0], **call[1]).to(device)
    outputs = [predict(model, x, device) for x in batches]
    return [tuple(out.shape) if torch.is_tensor(out) else type(out).__name__ for out in outputs]


def run_with_random_parameters(cls, call, batches, modes, device):
    """Overwrite every parameter, so that no initialisation (a zero bias, say) hides a layer."""
    model = build(cls, call, batches[0], device)
    parameters = [parameter.detach() for parameter in model.parameters()]
    for parameter in parameters:
        # This keeps activations near 1 without knowing which axis is the fan-in.
        bound = 2 * parameter.numel() ** -0.25
        parameter.copy_(torch.empty(parameter.shape).uniform_(-bound, bound))
    outputs = []
    for x, training in zip([*batches, batches[0]], [*modes, modes[0]], strict=True):
        model.train(training)
        outputs.append(predict(model, x, device))
    return {"parameters": parameters, "outputs": outputs[:-1], "first_again": outputs[-1]}


def reached_by_gradients(cls, call, x, device):
    model = cls(*call[0], **call[1]).to(device)
    model.train()
    output = model(x.to(device))
    if output.requires_grad:
        output.sum().backward()
    return [parameter.grad is not None for parameter in model.parameters()]


def send_ones(cls, call, ones, device):
    """Make each weight matrix an identity, and send ones from the input and from each bias.

    They come out as the product of the dropout masks downstream of where they started.
    """
    model = build(cls, call, ones[:2], device)
    model.train()
    parameters = [parameter.detach().squeeze().zero_() for parameter in model.parameters()]
    for weight in (p for p in parameters if p.ndim == 2):
        weight.fill_diagonal_(1)
    from_input = [predict(model, ones, device) for _ in range(2)]
    from_biases = []
    for bias in (p for p in parameters if p.ndim < 2):
        bias.fill_(1)
        from_biases.append((bias.numel(), predict(model, 0 * ones, device)))
        bias.zero_()
    return from_input, from_biases
