import torch
from torch import nn

from torchgrade.grader import right, wrong


def holding(weight, bias):
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    layer.weight, layer.bias = nn.Parameter(weight), nn.Parameter(bias)
    return layer


@wrong("same_scores", says="other way round")
def not_transposed(weight, bias):
    layer = nn.Linear(*weight.shape)
    layer.weight.data, layer.bias.data = weight.detach().clone(), bias.detach().clone()
    return layer


@wrong("same_scores", says="Reshaping")
def reshaped(weight, bias):
    return holding(weight.reshape(len(bias), -1).clone(), bias.clone())


@wrong("same_scores", says="given values")
def bias_forgotten(weight, bias):
    layer = nn.Linear(*weight.shape)
    layer.weight.data.copy_(weight.T)
    return layer


@wrong("same_scores", says="Autograd is recording")
def tracked_copy(weight, bias):
    layer = nn.Linear(*weight.shape)
    layer.weight.copy_(weight.T)
    layer.bias.copy_(bias)
    return layer


@wrong("same_scores", says="frozen")
def frozen(weight, bias):
    return holding(weight.T.clone(), bias.clone()).requires_grad_(False)


@wrong("own_copy", says="shares its memory")
def shared_memory(weight, bias):
    return holding(weight.detach().T, bias.detach())


@wrong("own_copy", says="shares its memory")
def contiguous_as_a_copy(weight, bias):
    return holding(weight.detach().T.contiguous(), bias.detach().clone())


@right
def new_parameters(weight, bias):
    return holding(weight.detach().t().clone(), bias.detach().clone())


@right
def through_a_state_dict(weight, bias):
    layer = nn.Linear(len(weight), len(bias))
    layer.load_state_dict({"weight": torch.transpose(weight, 0, 1), "bias": bias})
    return layer
