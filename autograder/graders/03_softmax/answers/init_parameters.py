import math

import numpy as np
import torch
from torch import nn

from torchgrade.grader import right, wrong


def with_zero_bias(weight):
    return weight.requires_grad_(), torch.zeros(weight.shape[1], requires_grad=True)


@wrong("weight_scale", says="not scaled")
def unscaled(in_features, classes):
    return with_zero_bias(torch.randn(in_features, classes))


@wrong("weight_scale", says="variance")
def no_square_root(in_features, classes):
    return with_zero_bias(torch.randn(in_features, classes) / in_features)


@wrong("weight_scale", says="number of classes")
def fan_out(in_features, classes):
    return with_zero_bias(torch.randn(in_features, classes) / math.sqrt(classes))


@wrong("weight_scale", says="grows")
def multiplied(in_features, classes):
    return with_zero_bias(torch.randn(in_features, classes) * math.sqrt(in_features))


@wrong("weight_scale", says="scale")
def fan_in_plus_one(in_features, classes):
    return with_zero_bias(torch.randn(in_features, classes) / math.sqrt(in_features + 1))


@wrong("weight_scale", says="centred")
def rand_for_randn(in_features, classes):
    return with_zero_bias(torch.rand(in_features, classes) / math.sqrt(in_features))


@wrong("weight_scale", says="normal distribution")
def uniform(in_features, classes):
    bound = math.sqrt(3 / in_features)
    return with_zero_bias(torch.empty(in_features, classes).uniform_(-bound, bound))


@wrong("weight_scale", says="draw of its own")
def zeros(in_features, classes):
    return with_zero_bias(torch.zeros(in_features, classes))


@wrong("weight_scale", says="seeded")
def seeded_inside(in_features, classes):
    torch.manual_seed(0)
    return with_zero_bias(torch.randn(in_features, classes) / math.sqrt(in_features))


@wrong("weight_scale", says="a row for each input")
def transposed(in_features, classes):
    weight = torch.randn(classes, in_features) / math.sqrt(in_features)
    return weight.requires_grad_(), torch.zeros(classes, requires_grad=True)


@wrong("zero_bias", says="favoured")
def random_bias(in_features, classes):
    weight = torch.randn(in_features, classes) / math.sqrt(in_features)
    return weight.requires_grad_(), torch.randn(classes, requires_grad=True)


@wrong("trainable", says="not a leaf")
def scaled_after_tracking(in_features, classes):
    weight = torch.randn(in_features, classes, requires_grad=True) / math.sqrt(in_features)
    return with_zero_bias(weight)


@wrong("trainable", says="does not track the bias")
def untracked_bias(in_features, classes):
    weight = torch.randn(in_features, classes) / math.sqrt(in_features)
    return weight.requires_grad_(), torch.zeros(classes)


@wrong("trainable", says="float64")
def from_numpy(in_features, classes):
    weight = np.random.randn(in_features, classes) / math.sqrt(in_features)
    return with_zero_bias(torch.from_numpy(weight))


@wrong("weight_scale", says="tails are cut off")
def clipped_tails(in_features, classes):
    return with_zero_bias(torch.randn(in_features, classes).clamp(-3, 3) / math.sqrt(in_features))


@wrong("weight_scale", says="not independent")
def standardised_draws(in_features, classes):
    draws = torch.randn(in_features, classes)
    return with_zero_bias((draws - draws.mean()) / draws.std() / math.sqrt(in_features))


@right
def parameters_in_a_list(in_features, classes):
    weight = nn.Parameter(torch.empty(in_features, classes))
    nn.init.normal_(weight, std=in_features**-0.5)
    return [weight, nn.Parameter(torch.zeros(classes))]


@right
def drawn_by_numpy(in_features, classes):
    weight = np.random.normal(scale=in_features**-0.5, size=(in_features, classes))
    return with_zero_bias(torch.tensor(weight, dtype=torch.float32))
