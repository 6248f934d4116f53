"""The one-hidden-layer network, for the graders' own use. No probe may name `probabilities`."""

import torch

NAMES = ("w1", "b1", "w2", "b2")


def shapes(n_inputs, n_hidden):
    return (n_inputs, n_hidden), (n_hidden,), (n_hidden, 1), (1,)


def random_params(n_inputs, n_hidden):
    return [0.5 * torch.randn(shape) for shape in shapes(n_inputs, n_hidden)]


def probabilities(params, x, activation=torch.relu):
    w1, b1, w2, b2 = (param.double() for param in params)
    return (activation(x.double() @ w1 + b1) @ w2 + b2).sigmoid().flatten()
