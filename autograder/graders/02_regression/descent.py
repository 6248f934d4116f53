"""A small training problem, and the course that an optimizer takes on it."""

import copy

import torch
from torch import nn

from torchgrade.grader import assert_number


def lopsided_loss(predictions, targets):
    """Not the mean squared error, and not symmetric in its arguments."""
    return (predictions - 2 * targets).square().mean()


def small_problem():
    """A model that no `reset_parameters` would give, with its inputs and targets."""
    model = nn.Sequential(nn.Linear(3, 4), nn.Tanh(), nn.Linear(4, 2))
    for param in model.parameters():
        nn.init.normal_(param, std=0.5)
    return model, torch.randn(70, 3), torch.randn(70, 2)


def flat_weights(model):
    return nn.utils.parameters_to_vector(model.parameters()).detach()


def descend(model, x, y, recipe, steps, clear=True, loss_fn=lopsided_loss):
    """The loss before each step and after the last, and the final weights. Not for probes."""
    model, x, y = copy.deepcopy(model).double(), x.double(), y.double()
    optimizer, losses = recipe(model.parameters()), []
    for _ in range(steps):
        if clear:
            optimizer.zero_grad()
        losses.append(loss_fn(model(x), y))
        losses[-1].backward()
        optimizer.step()
    return torch.stack([*losses, loss_fn(model(x), y)]).detach(), flat_weights(model)


def loss_list(losses, steps):
    """The list as a tensor, once it is known to hold a plain number for each step."""
    assert isinstance(losses, list) and len(losses) == steps, (
        f"{steps} steps should give a list of {steps} losses, one for each."
    )
    for loss in losses:
        assert_number(loss, "A loss kept as a tensor holds on to its record.", what="a loss")
        assert type(loss) is float, "A loss is a NumPy number or an int, not a Python float."
    return torch.tensor(losses, dtype=torch.float64)
