"""Probes that examine a student's `nn.Module` without knowing a name inside it.

`call` is the constructor's `(args, kwargs)`, and `rival` the arguments of a second model or None.
Parameters are told apart by size alone.
"""

import copy

import numpy as np
import torch
from torch import nn


def predict(model, x, device, *, gradients=False):
    with torch.set_grad_enabled(gradients):
        return model(x.to(device, copy=True))


def build(cls, call, rival, x, device):
    """A model whose lazy layers have their shapes. A rival overwrites what is kept on the class."""
    model = cls(*call[0], **call[1]).to(device)
    if any(map(nn.parameter.is_lazy, model.parameters())):
        predict(model, x, device)
    if rival:
        cls(*rival)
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
        "ranges": [tuple(map(float, p.aminmax())) for p in parameters],
        "made_in_forward": any(id(p) not in known for p in model.parameters()),
        "arguments_changed": given != call,
        "shared": any(id(p) in known for p in cls(*call[0], **call[1]).parameters()),
    }


def outputs_of(cls, call, batches, device):
    model = cls(*call[0], **call[1]).to(device)
    return [predict(model, x, device) for x in batches]


def run_with_random_parameters(cls, call, rival, scalar, batches, modes, device):
    """Overwrite every parameter, so that no initialisation (a zero bias, say) hides a layer."""
    model = build(cls, call, rival, batches[0], device)
    parameters = [parameter.detach() for parameter in model.parameters()]
    draw = np.random.default_rng(np.random.randint(2**31)).random  # quicker than torch's
    for parameter in parameters:
        # This keeps activations near 1 without knowing which axis is the fan-in.
        bound = 2 * parameter.numel() ** -0.25
        parameter.copy_(torch.from_numpy(draw(parameter.shape, np.float32))).sub_(0.5).mul_(
            2 * bound
        )
        if parameter.numel() == 1:
            parameter.fill_(scalar)
    given, outputs = [x.to(device, copy=True) for x in batches], []
    with torch.no_grad():
        for x, training in zip(given, modes, strict=True):
            model.train(training)
            outputs.append(model(x))
    model.train(modes[0])
    return {
        "parameters": parameters,
        "outputs": outputs,
        "first_again": predict(model, batches[0], device, gradients=True),
        "input_changed": not all(map(torch.equal, (x.cpu() for x in given), batches)),
    }


def reached_by_gradients(cls, call, x, device):
    """Which parameters get a gradient in training mode, and whether eval mode keeps the graph."""
    model = cls(*call[0], **call[1]).to(device)
    model.train()
    output = model(x.to(device, copy=True))
    if output.requires_grad:
        output.sum().backward()
    model.eval()
    in_eval = predict(model, x, device, gradients=True).requires_grad
    return [parameter.grad is not None for parameter in model.parameters()], in_eval


def send_ones(cls, call, rival, ones, device):
    """Make each weight matrix an identity, and send ones from the input and from each bias.

    They come out as the product of the dropout masks downstream of where they started.
    """
    model = build(cls, call, rival, ones[:2], device)
    model.train()
    parameters = [parameter.detach().squeeze().zero_() for parameter in model.parameters()]
    for weight in (p for p in parameters if p.ndim == 2):
        weight.fill_diagonal_(1)
    from_input = [predict(model, ones, device, gradients=on) for on in (False, False, True)]
    from_biases = []
    for bias in (p for p in parameters if p.ndim < 2):
        bias.fill_(1)
        from_biases.append((bias.numel(), predict(model, 0 * ones, device)))
        bias.zero_()
    return from_input, from_biases
