"""Public checks of lab 05, on models small enough to follow by hand."""

import math
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from torchlabs.checking import expect, promise, require
from torchlabs.checks._loops import Echo, label_as_loss, loader_of, one_weight


@promise(
    "train_step",
    "Returns the loss from before the step, as a `float`",
    hint="The model is `w * x` with `w = 0`, and the target is 1.",
)
def step_returns_loss(train_step: Any) -> None:
    model, optimizer = one_weight()
    loss = train_step(model, torch.ones(1, 1), torch.ones(1, 1), F.mse_loss, optimizer)
    require(isinstance(loss, float), f"It returned a `{type(loss).__name__}`.")
    expect(loss, 1.0, call="train_step(model, x, y, F.mse_loss, optimizer)")


@promise(
    "train_step",
    "Each step uses its own gradient",
    hint="Each step should halve the distance to 1. What is in `.grad` when the second one starts?",
)
def steps_are_separate(train_step: Any) -> None:
    model, optimizer = one_weight()
    for want, when in [(0.5, "one step"), (0.75, "two steps")]:
        train_step(model, torch.ones(1, 1), torch.ones(1, 1), F.mse_loss, optimizer)
        expect(model.weight.item(), want, call=f"the weight after {when}")


@promise("train_step", "Trains in train mode", hint="This model arrives in eval mode.")
def step_sets_mode(train_step: Any) -> None:
    model = Echo().eval()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    train_step(model, torch.ones(1, 2), torch.tensor([0]), F.cross_entropy, optimizer)
    expect(model.modes, ["train"], call="the mode at each forward pass")


@promise(
    "BinaryClassifier",
    "Has 2,101 parameters",
    hint="Each linear layer has a weight and a bias, and must be an attribute of the module.",
)
def classifier_size(classifier_class: Any) -> None:
    model = classifier_class()
    model(torch.zeros(2, 5))  # lazy layers have no size before this
    expect(sum(one.numel() for one in model.parameters()), 2101, call="the number of parameters")


@promise("BinaryClassifier", "Gives shape `(N,)`", hint="Which axis should go, and which stay?")
def classifier_shape(classifier_class: Any) -> None:
    for count in (4, 1):
        shape = tuple(classifier_class()(torch.zeros(count, 5)).shape)
        expect(shape, (count,), call=f"BinaryClassifier()(torch.zeros({count}, 5)).shape")


@promise("BinaryClassifier", "Gives probabilities", hint="What is the last box in the diagram?")
def classifier_range(classifier_class: Any) -> None:
    output = classifier_class()(20 * torch.randn(200, 5)).detach()
    low, high = output.min().item(), output.max().item()
    require(low >= 0 and high <= 1, f"The outputs range from {low:.2f} to {high:.2f}.")


@promise(
    "train_classifier",
    "Reaches an accuracy of 0.9 on new points",
    hint="Watch the loss while it trains. Is it still falling when you stop?",
)
def classifier_learns(train_classifier: Any) -> None:
    x = torch.randn(2600, 5)
    y = (x[:, 0] * x[:, 1] + x[:, 2] * x[:, 3] + x[:, 4] / 2 > 0).float()
    layers = [nn.Linear(5, 300), nn.ReLU(), nn.Linear(300, 1), nn.Sigmoid(), nn.Flatten(0)]
    model = nn.Sequential(*layers)
    train_classifier(model, x[:600], y[:600])
    accuracy = ((model.cpu()(x[600:]) > 0.5) == y[600:]).float().mean().item()
    require(accuracy >= 0.9, f"It reached {accuracy:.3f}.")


@promise(
    "evaluate",
    "Gives the loss and the accuracy",
    hint="Here a sample's loss is its label, and three of the four predictions are right.",
)
def evaluate_even(evaluate: Any) -> None:
    loader = loader_of(predicted=[0, 1, 1, 1], labels=[0, 1, 1, 0], batch_size=2)
    expect(evaluate(Echo(), loader, label_as_loss), (0.5, 0.75), call="evaluate(model, ...)")


@promise(
    "evaluate",
    "A short last batch counts for less",
    hint="Four samples have loss 0 and are right. The fifth, alone in its batch, has loss 1.",
)
def evaluate_uneven(evaluate: Any) -> None:
    loader = loader_of(predicted=[0, 0, 0, 0, 0], labels=[0, 0, 0, 0, 1], batch_size=4)
    expect(evaluate(Echo(), loader, label_as_loss), (0.2, 0.8), call="evaluate(model, ...)")


@promise("evaluate", "Runs in eval mode with gradients off", hint="These are two switches.")
def evaluate_switches(evaluate: Any) -> None:
    model = Echo()
    evaluate(model, loader_of(predicted=[0], labels=[0], batch_size=1), F.cross_entropy)
    require("train" not in model.modes, "The model ran in train mode.")
    require(not model.built_graph, "Autograd recorded a graph.")


@promise(
    "compare_accuracy",
    "Each accuracy comes from its own loader",
    hint="All four training predictions are right, and one of the two test predictions.",
)
def compares(compare_accuracy: Any) -> None:
    train = loader_of(predicted=[0, 1, 1, 1], labels=[0, 1, 1, 1], batch_size=2)
    test = loader_of(predicted=[0, 0], labels=[0, 1], batch_size=2)
    expect(compare_accuracy(Echo(), train, test), (1.0, 0.5), call="compare_accuracy(model, ...)")


def _fit_echo(fit: Any, model: Echo, epochs: int) -> Any:
    train = loader_of(predicted=[0, 0, 0, 0], labels=[0, 0, 0, 1], batch_size=3)
    valid = loader_of(predicted=[0, 1], labels=[1, 1], batch_size=2)
    return fit(model, train, valid, label_as_loss, torch.optim.SGD(model.parameters(), 0.1), epochs)


@promise(
    "fit",
    "Returns a record for each epoch",
    hint="The training batches are three samples with loss 0, then one with loss 1.",
)
def fit_records(fit: Any) -> None:
    record = {"train_loss": 0.25, "valid_loss": 1.0, "valid_accuracy": 0.5}
    history = [{key: epoch[key] for key in record} for epoch in _fit_echo(fit, Echo(), 2)]
    expect(history, [record, record], call="fit(..., epochs=2)")


@promise("fit", "Goes back to train mode after validating", hint="See the diagram of two epochs.")
def fit_modes(fit: Any) -> None:
    model = Echo()
    _fit_echo(fit, model, 2)
    expect(model.modes[-6:], ["train", "train", "eval"] * 2, call="the last six passes' modes")


@promise(
    "fit",
    "Takes one step a batch",
    hint="Each step should halve the distance from the weight to 1, and there are four.",
)
def fit_steps(fit: Any) -> None:
    model, optimizer = one_weight()
    loader = DataLoader(TensorDataset(torch.ones(2, 1), torch.ones(2, dtype=torch.int64)))
    fit(model, loader, loader, lambda output, y: (output - y).square().mean(), optimizer, 2)
    expect(model.weight.item(), 15 / 16, call="the weight after two epochs of two batches")


@promise(
    "EarlyStopping",
    "Follows the table above",
    hint="Compare your count of misses with the table's last row, epoch by epoch.",
)
def stops_as_in_table(stopper_class: Any) -> None:
    stopper, losses = stopper_class(3, min_delta=0.02), [0.7, 0.6, 0.63, 0.5, 0.49, 0.56, 0.52]
    verdicts = [bool(stopper.update(loss, nn.Linear(1, 1))) for loss in losses]
    expect(verdicts, [False] * 6 + [True], call="update for each of losses")


@promise("EarlyStopping", "NaN is a miss", hint="Try `math.nan < 1` and `math.nan >= 1`.")
def nan_is_a_miss(stopper_class: Any) -> None:
    stopper, losses = stopper_class(2), [0.5, math.nan, math.nan]
    verdicts = [bool(stopper.update(loss, nn.Linear(1, 1))) for loss in losses]
    expect(verdicts, [False, False, True], call="update for each of losses, with patience=2")


@promise(
    "EarlyStopping",
    "Restores the best weights after training has moved on",
    hint="The weight was 1 at the best loss, and 2 at the next. Whose tensors did you keep?",
)
def restores(stopper_class: Any) -> None:
    stopper, model = stopper_class(3), nn.Linear(1, 1)
    for value, loss in [(1.0, 0.3), (2.0, 0.8)]:
        nn.init.constant_(model.weight, value)
        stopper.update(loss, model)
    stopper.restore(model)
    expect(model.weight.item(), 1.0, call="the weight after restore")


class _StopsAtThirdEpoch:
    def __init__(self) -> None:
        self.epochs = 0
        self.restored = False

    def update(self, loss: float, model: nn.Module) -> bool:
        self.epochs += 1
        return self.epochs >= 3

    def restore(self, model: nn.Module) -> None:
        self.restored = True


@promise(
    "train_with_stopping",
    "Stops when told to, and returns every loss",
    hint="This stopper says stop at the third epoch, whose loss belongs in the list too.",
)
def loop_stops(train_with_stopping: Any) -> None:
    run_epoch = iter([0.5, 0.6, 0.7, 0.8, 0.9] * 2).__next__
    losses = train_with_stopping(nn.Linear(1, 1), run_epoch, _StopsAtThirdEpoch(), 5)
    expect(losses, [0.5, 0.6, 0.7], call="train_with_stopping(..., max_epochs=5)")


@promise(
    "train_with_stopping", "Restores the best state", hint="Stopping does not do that for you."
)
def loop_restores(train_with_stopping: Any) -> None:
    stopper = _StopsAtThirdEpoch()
    train_with_stopping(nn.Linear(1, 1), lambda: 0.5, stopper, 5)
    require(stopper.restored, "The stopper's `restore` was never called.")
