"""Public checks for lab 2."""

import math
from collections.abc import Callable
from functools import partial

import torch
import torch.nn.functional as F
from torch import nn, tensor
from torch.utils.data import TensorDataset

from torchlabs.checking import expect, expect_error, promise, require

SIX_X = (-1.0, 0.0, 1.0, 2.0, 3.0, 4.0)


@promise("mse_loss", "Averages over every element", hint="Square first, and average last.")
def error_value(mse_loss: Callable) -> None:
    predictions, targets = tensor([[1.0, 2], [3, 4]]), tensor([[1.0, 0], [4, 7]])
    expect(mse_loss(predictions, targets), tensor(3.5), "mse_loss(predictions, targets)")


@promise("mse_loss", "Refuses `(N, 1)` against `(N,)`", hint="Compare the whole shapes.")
def error_refuses(mse_loss: Callable) -> None:
    with expect_error(ValueError, "mse_loss(torch.ones(3, 1), torch.ones(3))"):
        mse_loss(torch.ones(3, 1), torch.ones(3))


@promise("mse_loss", "Can be differentiated", hint="Stay with tensors throughout.")
def error_gradient(mse_loss: Callable) -> None:
    predictions = tensor([3.0], requires_grad=True)
    mse_loss(predictions, tensor([1.0])).backward()
    expect(predictions.grad, tensor([4.0]), "the gradient at a prediction of 3 and a target of 1")


@promise("train_model", "Returns a float for each step", hint="A 0-d tensor is not a float.")
def training_floats(train_model: Callable) -> None:
    _, losses = _three_steps(train_model)
    expect([type(loss).__name__ for loss in losses], ["float"] * 3, "the types of three losses")


@promise("train_model", "Reports the loss before each step", hint="Old gradients must not linger.")
def training_losses(train_model: Callable) -> None:
    _, losses = _three_steps(train_model)
    expect(losses, [64.0, 16.0, 4.0], "three SGD steps of 0.25 from w = 0, on x = 1, y = 8")


@promise("train_model", "Takes every step", hint="What is in `.grad` at each `step()`?")
def training_weights(train_model: Callable) -> None:
    model, _ = _three_steps(train_model)
    expect(model.weight.item(), 7.0, "w after three SGD steps of 0.25 from 0, on x = 1, y = 8")


@promise("fit_line", "With a bias, finds the line", hint="The intercept is the slower to settle.")
def line_with_bias(fit_line: Callable) -> None:
    for slope, intercept in (2.0, -1.0), (-3.0, 3.0), (3.0, -3.0):
        line = fit_line(tensor(SIX_X), slope * tensor(SIX_X) + intercept, True)
        got = (line.weight.item(), line.bias.item())
        expect(got, (slope, intercept), "the fitted (weight, bias)", atol=0.02)


@promise("fit_line", "Without one, gives 17.1 at x = 10", hint="Pass `bias` on to the layer.")
def line_without_bias(fit_line: Callable) -> None:
    line = fit_line(tensor(SIX_X), 2 * tensor(SIX_X) - 1, False)
    require(line.bias is None, "The layer has a bias, although `bias` was false.")
    expect(line(tensor([[10.0]])).item(), 17.1, "the prediction at x = 10", atol=0.2)


@promise("make_line_data", "Holds two `(n, 1)` tensors", hint="Mind the shape of the noise.")
def data_shapes(make_line_data: Callable) -> None:
    data = make_line_data(2.0, 1.0, 5, 0.1)
    require(isinstance(data, TensorDataset), f"It returned a `{type(data).__name__}`.")
    expect([tuple(one.shape) for one in data.tensors], [(5, 1), (5, 1)], "the shapes for n = 5")


@promise("make_line_data", "Covers -1 to 1", hint="`torch.rand` covers 0 to 1.")
def data_range(make_line_data: Callable) -> None:
    x, _ = make_line_data(2.0, 1.0, 1000, 0.1).tensors
    expect((x.min().item(), x.max().item()), (-1.0, 1.0), "the range of 1,000 inputs", atol=0.05)


@promise("make_line_data", "Scatters round the line", hint="`noise` is a standard deviation.")
def data_noise(make_line_data: Callable) -> None:
    x, y = make_line_data(2.0, 1.0, 2000, 0.5).tensors
    errors = y - (2 * x + 1)
    got = (errors.mean().item(), errors.std().item())
    expect(got, (0.0, 0.5), "the mean and deviation of the errors, for a noise of 0.5", atol=0.06)


@promise("LinearModel", "Registers its own parameters", hint="Compare your `__init__` with `Wave`.")
def model_parameters(LinearModel: Callable) -> None:
    model = LinearModel(3)
    require(not any(isinstance(one, nn.Linear) for one in model.modules()), "It has a `nn.Linear`.")
    count = sum(param.numel() for param in model.parameters())
    expect(count, 4, "the numbers in LinearModel(3).parameters()")


@promise("LinearModel", "Maps `(N, D)` to `(N, 1)`", hint="`*` does not add up the columns.")
def model_output(LinearModel: Callable) -> None:
    model, x = LinearModel(3), tensor([[1.0, 2, 3], [0, 0, 0]])
    for param in model.parameters():
        nn.init.constant_(param, 2.0)
    expect(model(x), tensor([[14.0], [2]]), "model(x), with every parameter set to 2")


@promise("coefficients", "Reads a linear layer", hint="Every output includes the intercept.")
def coefficients_read(coefficients: Callable) -> None:
    got = coefficients(nn.Sequential(_layer([2.0, -3.0], 5.0)), 2)
    expect(got, (tensor([2.0, -3]), 5.0), "coefficients of 2 x₁ - 3 x₂ + 5")


@promise("coefficients", "Gives values with no record", hint="Lab 1 has `no_grad` and `.item()`.")
def coefficients_plain(coefficients: Callable) -> None:
    slopes, intercept = coefficients(_layer([2.0, -3.0], 5.0), 2)
    require(not slopes.requires_grad, "The slopes require gradients.")
    require(isinstance(intercept, float), f"The intercept is a `{type(intercept).__name__}`.")


@promise("TargetScaler", "Standardises the training targets", hint="Shift first, then divide.")
def scaler_standardises(TargetScaler: Callable) -> None:
    train_y = torch.linspace(100, 200, 500)[:, None]
    z = TargetScaler(train_y).scale(train_y)
    expect((z.mean().item(), z.std().item()), (0.0, 1.0), "the mean and deviation", atol=0.01)


@promise("TargetScaler", "Keeps the training statistics", hint="`scale` must not measure `y`.")
def scaler_remembers(TargetScaler: Callable) -> None:
    train_y, y = tensor([[10.0], [30]]), tensor([[20.0]])
    expect(TargetScaler(train_y).scale(y), tensor([[0.0]]), "TargetScaler(train_y).scale(y)")


@promise("TargetScaler", "`unscale` undoes `scale`", hint="Reverse the order of the steps too.")
def scaler_inverts(TargetScaler: Callable) -> None:
    scaler, y = TargetScaler(tensor([[10.0], [30]])), tensor([[5.0], [70]])
    expect(scaler.unscale(scaler.scale(y.clone())), y, "scaler.unscale(scaler.scale(y))")


@promise("make_network", "Has the diagram's widths", hint="Each arrow is one linear layer.")
def network_widths(make_network: Callable) -> None:
    network = make_network()
    require(isinstance(network, nn.Sequential), f"It returned a `{type(network).__name__}`.")
    network(torch.zeros(2, 1))
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Linear)]
    widths = [(layer.in_features, layer.out_features) for layer in layers]
    expect(widths, [(1, 200), (200, 100), (100, 50), (50, 1)], "each layer's (in, out)")


@promise("make_network", "Bends, and can go below zero", hint="Where do the ReLUs belong?")
def network_bends(make_network: Callable) -> None:
    network, x = make_network(), tensor([[-9.0], [0], [9]])
    left, middle, right = network(x)
    require(abs(left + right - 2 * middle) > 1e-4, "Its outputs lie on a straight line.")
    nn.init.constant_(list(network.parameters())[-1], -100.0)
    require(network(x).max() < -1, "With its last bias at -100, the output does not follow.")


@promise(
    "compare_optimizers",
    "Starts each run from the same weights",
    hint="Which weights does the second run start from?",
)
def comparison_is_fair(compare_optimizers: Callable) -> None:
    _, histories = _two_runs(compare_optimizers)
    want = {"slow": [64.0, 16.0], "fast": [64.0, 0.0]}
    expect(histories, want, "two SGD steps of 0.25 and of 0.5 from w = 0, on x = 1, y = 8")


@promise("compare_optimizers", "Leaves the model alone", hint="Whose weights does each run change?")
def comparison_keeps_model(compare_optimizers: Callable) -> None:
    model, _ = _two_runs(compare_optimizers)
    expect(model.weight.item(), 0.0, "the model's weight, afterwards")


@promise("best_run", "Goes by the last loss", hint="A low loss on the way does not count.")
def best_is_last(best_run: Callable) -> None:
    histories = {"bounced": [3.0, 0.1, 2.0], "steady": [4.0, 2.0, 1.0], "slow": [3.0, 2.9]}
    expect(best_run(histories), "steady", f"best_run({histories})")


@promise("best_run", "Passes over a diverged run", hint="Every comparison with `nan` is false.")
def best_is_finite(best_run: Callable) -> None:
    histories = {"diverged": [3.0, float("nan")], "steady": [3.0, 1.0], "huge": [3.0, math.inf]}
    expect(best_run(histories), "steady", f"best_run({histories})")


@promise(
    "fit_curve",
    "Fits a parabola in large units",
    hint="How large are these targets beside a fresh network's outputs?",
)
def curve_fits(fit_curve: Callable) -> None:
    hidden = [nn.Linear(1, 200), nn.ReLU(), nn.Linear(200, 100), nn.ReLU(), nn.Linear(100, 50)]
    model = nn.Sequential(*hidden, nn.ReLU(), nn.Linear(50, 1))
    x, new_x = torch.linspace(-5, 5, 100)[:, None], tensor([[-4.0], [0], [3]])
    predict = fit_curve(model, x, 1000 * x**2 + 50_000)
    require(callable(predict), f"It returned a `{type(predict).__name__}`, not a function.")
    want = tensor([[66_000.0], [50_000], [59_000]])
    expect(predict(new_x), want, "predict(new_x), for y = 1000 x² + 50000", atol=2500)


def _layer(slopes: list[float], intercept: float | None = None) -> nn.Linear:
    layer = nn.Linear(len(slopes), 1, bias=False)
    layer.weight = nn.Parameter(tensor([slopes]))
    if intercept is not None:
        layer.bias = nn.Parameter(tensor([intercept]))
    return layer


def _three_steps(train_model: Callable) -> tuple[nn.Linear, list[float]]:
    model = _layer([0.0])
    optimizer = torch.optim.SGD(model.parameters(), lr=0.25)
    return model, train_model(model, tensor([[1.0]]), tensor([[8.0]]), F.mse_loss, optimizer, 3)


def _two_runs(compare: Callable) -> tuple[nn.Linear, dict[str, list[float]]]:
    model = _layer([0.0])
    recipes = {"slow": partial(torch.optim.SGD, lr=0.25), "fast": partial(torch.optim.SGD, lr=0.5)}
    return model, compare(model, tensor([[1.0]]), tensor([[8.0]]), F.mse_loss, recipes, 2)
