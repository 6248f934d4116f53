import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import right, wrong


def trained(model, x, y, lr=0.15, steps=50, loss_fn=F.mse_loss):
    train_model(model, x, y, loss_fn, torch.optim.SGD(model.parameters(), lr=lr), steps)
    return model


@wrong("without_bias", says="has a bias")
def always_a_bias(x, y, bias):
    return trained(nn.Linear(1, 1), x[:, None], y[:, None])


@wrong("with_bias", says="point by point")
def column_against_vector(x, y, bias):
    loss_fn = lambda predictions, targets: (predictions - targets).square().mean()
    return trained(nn.Linear(1, 1, bias), x[:, None], y, loss_fn=loss_fn)


@wrong("with_bias", says="too early")
def stops_early(x, y, bias):
    return trained(nn.Linear(1, 1, bias), x[:, None], y[:, None], lr=0.01, steps=20)


@wrong("with_bias", says="diverged")
def rate_too_high(x, y, bias):
    return trained(nn.Linear(1, 1, bias), x[:, None], y[:, None], lr=0.5, steps=20)


@wrong("with_bias", says="row for each example")
def one_long_row(x, y, bias):
    return trained(nn.Linear(1, 1, bias), x, y)


@wrong("without_bias", says="best is")
def bias_removed_afterwards(x, y, bias):
    model = trained(nn.Linear(1, 1), x[:, None], y[:, None])
    if not bias:
        model.bias = None
    return model


@wrong("data_unchanged", says="underscore")
def reshaped_in_place(x, y, bias):
    return trained(nn.Linear(1, 1, bias), x.unsqueeze_(1), y.unsqueeze_(1))


@right
def with_momentum(x, y, bias):
    model = nn.Linear(1, 1, bias)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.5)
    train_model(model, x.view(-1, 1), y.view(-1, 1), nn.MSELoss(), optimizer, 40)
    return model


@right
def least_squares(x, y, bias):
    model = nn.Linear(1, 1, bias)
    dx = x - x.mean() if bias else x
    nn.init.constant_(model.weight, dx @ y / (dx @ dx))
    if bias:
        nn.init.constant_(model.bias, y.mean() - model.weight.item() * x.mean())
    return model
