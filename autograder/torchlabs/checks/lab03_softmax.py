"""Public checks for 03_softmax."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn

from torchlabs.checking import expect, promise, require

Answer = Callable[..., Any]


@promise("log_softmax", "Gives each row's log-probabilities", hint="Print each step's result.")
def ordinary_rows(log_softmax: Answer) -> None:
    x = torch.tensor([[1.0, 2.0, 3.0], [0.0, 0.0, 0.0]])
    expect(log_softmax(x.clone()), x.log_softmax(-1), call="log_softmax(x)")


@promise("log_softmax", "Takes one axis, or three", hint="`-1` always names the last axis.")
def any_rank(log_softmax: Answer) -> None:
    for x in (torch.tensor([1.0, 2.0]), torch.tensor([[[1.0, 2.0], [5.0, 3.0], [0.0, 0.0]]])):
        expect(log_softmax(x.clone()), x.log_softmax(-1), call="log_softmax(x)")


@promise("log_softmax", "Survives large scores", hint="What is the largest input that `exp` gets?")
def large_scores(log_softmax: Answer) -> None:
    x = torch.tensor([[500.0, 501.0, 200.0]])
    expect(log_softmax(x.clone()), x.log_softmax(-1), call="log_softmax(x)", atol=1e-3)


@promise("log_softmax", "Survives rows far apart", hint="What does `exp` get in the second row?")
def rows_far_apart(log_softmax: Answer) -> None:
    x = torch.tensor([[0.0, 1.0], [-300.0, -299.0]])
    expect(log_softmax(x.clone()), x.log_softmax(-1), call="log_softmax(x)", atol=1e-3)


@promise("log_softmax", "Lets gradients through", hint="Stay with torch operations throughout.")
def scores_get_gradients(log_softmax: Answer) -> None:
    x = torch.zeros(1, 2, requires_grad=True)
    log_softmax(x * 1)[0, 0].backward()
    expect(x.grad, torch.tensor([[0.5, -0.5]]), call="the gradient of log_softmax(x)[0, 0]")


@promise("log_softmax", "Leaves `x` unchanged", hint="`-=` changes the caller's tensor.")
def scores_unchanged(log_softmax: Answer) -> None:
    x = torch.tensor([[1.0, 2.0]])
    log_softmax(x)
    expect(x, torch.tensor([[1.0, 2.0]]), call="the input, after the call")


@promise("nll_loss", "Averages minus each target's entry", hint="Pick one entry from each row.")
def mean_loss(nll_loss: Answer) -> None:
    log_probs = torch.tensor([[-0.2, -2.3, -2.5], [-0.1, -3.0, -3.1]])
    targets = torch.tensor([2, 0])
    expect(nll_loss(log_probs, targets), torch.tensor(1.3), call="nll_loss(log_probs, targets)")


@promise("nll_loss", "Lets gradients through", hint="`.item()` cuts a number off from autograd.")
def log_probs_get_gradients(nll_loss: Answer) -> None:
    log_probs = torch.full((2, 2), -0.7, requires_grad=True)
    targets = torch.tensor([1, 1])
    nll_loss(log_probs * 1, targets).backward()
    want = torch.tensor([[0.0, -0.5], [0.0, -0.5]])
    expect(log_probs.grad, want, call="the gradient of nll_loss(log_probs, targets)")


@promise("accuracy", "Gives the share of right rows", hint="One prediction a row, then a mean.")
def share_of_rows(accuracy: Answer) -> None:
    scores = torch.tensor([[2.0, 1.0, 0.0], [-3.0, -1.0, -2.0], [0.0, 5.0, 9.0], [4.0, 3.0, 1.0]])
    targets = torch.tensor([0, 1, 2, 1])
    expect(accuracy(scores, targets), 0.75, call="accuracy(scores, targets)")


@promise("init_parameters", "Gives a `(D, C)` weight and a zero `(C,)` bias")
def shapes(init_parameters: Answer) -> None:
    weight, bias = init_parameters(4, 3)
    expect(tuple(weight.shape), (4, 3), call="the shape of init_parameters(4, 3)[0]")
    expect(bias, torch.zeros(3), call="init_parameters(4, 3)[1]")


@promise("init_parameters", "Scales the weight", hint="Scaling by `k` scales the variance by `k²`.")
def scale(init_parameters: Answer) -> None:
    weight, _ = init_parameters(100, 50)
    expect(weight.std().item(), 0.1, call="init_parameters(100, 50)[0].std()", atol=0.01)


@promise("init_parameters", "Both can be trained", hint="What is the last thing done to each?")
def trainable(init_parameters: Answer) -> None:
    for name, tensor in zip(("weight", "bias"), init_parameters(4, 3), strict=True):
        require(tensor.requires_grad, f"The {name} does not require gradients.")
        require(tensor.is_leaf, f"The {name} is not a leaf, so it would get no `.grad`.")


def _with_gradient() -> torch.Tensor:
    parameter = torch.tensor([1.0, 2.0], requires_grad=True)
    parameter.grad = torch.tensor([10.0, -20.0])
    return parameter


@promise("sgd_step", "Moves the caller's tensor downhill", hint="Is your update in place?")
def moves_downhill(sgd_step: Answer) -> None:
    parameter = _with_gradient()
    sgd_step([parameter], 0.01)
    want = torch.tensor([0.9, 2.2])
    expect(parameter, want, call="[1, 2] with gradient [10, -20], after a step of 0.01")


@promise("sgd_step", "Clears the gradient", hint="`backward()` adds to what it finds in `.grad`.")
def clears(sgd_step: Answer) -> None:
    parameter = _with_gradient()
    sgd_step([parameter], 0.01)
    require(parameter.grad is None or not parameter.grad.any(), "`.grad` is still there.")


@promise("sgd_step", "Skips a parameter with no gradient", hint="Its `.grad` is `None`.")
def skips_unused(sgd_step: Answer) -> None:
    unused = torch.ones(2, requires_grad=True)
    sgd_step([unused, _with_gradient()], 0.01)
    expect(unused, torch.ones(2), call="the unused parameter, after the step")


@promise("sgd_step", "Leaves autograd on", hint="A `with` block puts back what it switches.")
def autograd_still_on(sgd_step: Answer) -> None:
    with torch.enable_grad():
        sgd_step([_with_gradient()], 0.01)
        require(torch.is_grad_enabled(), "Autograd is still switched off after the step.")


def _three_points() -> tuple[torch.Tensor, torch.Tensor]:
    return torch.tensor([[1.0], [2.0], [-3.0]]), torch.tensor([1, 1, 0])


def _expect_three_losses(losses: Any, call: str) -> None:
    require(isinstance(losses, list), "The result is not a list.")
    require(all(isinstance(loss, float) for loss in losses), "A loss is not a plain float.")
    expect([round(loss, 4) for loss in losses], [0.6931, 0.3174, 0.2131], call=call, atol=1e-3)


@promise("train_logistic", "Trains the given weight and bias", hint="Update both, in place.")
def one_step(train_logistic: Answer) -> None:
    x, y = _three_points()
    weight, bias = torch.zeros(1, 2, requires_grad=True), torch.zeros(2, requires_grad=True)
    train_logistic(x, y, weight, bias, 0.6, 1)
    after = "after one step of 0.6 from zeros, on x and y"
    expect(weight, torch.tensor([[-0.6, 0.6]]), call=f"the weights {after}")
    expect(bias, torch.tensor([-0.1, 0.1]), call=f"the biases {after}")


@promise("train_logistic", "Starts a new list at each call", hint="Where is the list made?")
def second_call(train_logistic: Answer) -> None:
    weight, bias = torch.zeros(1, 2, requires_grad=True), torch.zeros(2, requires_grad=True)
    first, second = (len(train_logistic(*_three_points(), weight, bias, 0.1, 2)) for _ in range(2))
    require(second <= first, f"One call gave {first} losses, and the same call again {second}.")


@promise("train_logistic", "Returns each step's loss", hint="Record the loss that you stepped on.")
def losses_by_hand(train_logistic: Answer) -> None:
    weight, bias = torch.zeros(1, 2, requires_grad=True), torch.zeros(2, requires_grad=True)
    losses = train_logistic(*_three_points(), weight, bias, 0.25, 3)
    _expect_three_losses(losses, "three steps of 0.25 from zeros")


@promise("LogisticRegression", "Registers a weight and a bias", hint="Tensors are not parameters.")
def registered(logistic_regression: Answer) -> None:
    sizes = sorted(parameter.numel() for parameter in logistic_regression(4, 3).parameters())
    expect(sizes, [3, 12], call="the sizes of LogisticRegression(4, 3).parameters()")


@promise("LogisticRegression", "Gives raw scores", hint="The softmax belongs to the loss.")
def raw_scores(logistic_regression: Answer) -> None:
    model, x = logistic_regression(2, 3), torch.tensor([[1.0, 2.0], [0.0, -5.0]])
    for parameter in model.parameters():
        nn.init.ones_(parameter)
    want = torch.tensor([[4.0] * 3, [-4.0] * 3])
    expect(model(x), want, call="the scores of x, with every parameter set to 1")


@promise("as_linear", "Computes `x @ weight + bias`", hint="Look at a new layer's `weight.shape`.")
def same_scores(as_linear: Answer) -> None:
    weight, bias = torch.tensor([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]), torch.tensor([0.5, -0.5])
    layer, x = as_linear(weight, bias), torch.eye(3)
    require(isinstance(layer, nn.Linear), "The result is not an `nn.Linear`.")
    expect(layer(x), weight + bias, call="as_linear(weight, bias)(x)")


@promise("as_linear", "Holds its own copy", hint="A view shares its memory with the original.")
def own_copy(as_linear: Answer) -> None:
    weight, bias = torch.ones(3, 2), torch.ones(2)
    for parameter in as_linear(weight, bias).parameters():
        nn.init.zeros_(parameter)
    require(weight.all() and bias.all(), "Zeroing the layer zeroed the original tensors too.")


def _zero_layer() -> nn.Linear:
    layer = nn.Linear(1, 2)
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


@promise("train_module", "Trains any module", hint="Ask the model for its `parameters()`.")
def any_module(train_module: Answer) -> None:
    model, (x, y) = nn.Sequential(nn.Linear(1, 3), nn.Tanh(), nn.Linear(3, 2)), _three_points()
    before = F.cross_entropy(model(x), y)
    train_module(model, x, y, 0.2, 5)
    require(F.cross_entropy(model(x), y) < before, "Five steps did not lower the model's loss.")


@promise("train_module", "Returns each step's loss", hint="Are old gradients cleared each step?")
def losses_of_a_module(train_module: Answer) -> None:
    losses = train_module(_zero_layer(), *_three_points(), 0.25, 3)
    _expect_three_losses(losses, "three steps of 0.25 on an nn.Linear of zeros")
