"""Public checks of 06_mlp."""

from typing import Any

import torch
from torch import nn

from torchlabs.checking import expect, promise, require
from torchlabs.checks._modules import is_random, require_parameters


@promise("count_parameters", "Counts weights and biases", hint="A 3 to 2 layer has both.")
def weights_and_biases(count_parameters: Any) -> None:
    expect(count_parameters(nn.Linear(3, 2)), 8, call="count_parameters(nn.Linear(3, 2))")


@promise("count_parameters", "Leaves out what is frozen", hint="What does freezing change?")
def frozen_weight(count_parameters: Any) -> None:
    layer = nn.Linear(3, 2)
    layer.weight.requires_grad_(False)
    expect(count_parameters(layer), 2, call="the count for nn.Linear(3, 2) with a frozen weight")


@promise(
    "dropout",
    "With p = 0.2, a 4 becomes 0 or 5",
    hint="The survivors make up for the dropped, so that the mean stays 4.",
)
def zero_or_scaled(dropout: Any) -> None:
    values = dropout(torch.full((100,), 4.0), 0.2, True).unique()
    expect(
        values, torch.tensor([0.0, 5]), call="dropout(torch.full((100,), 4.0), 0.2, True).unique()"
    )


@promise("dropout", "Drops about a share p", hint="Is p the chance to go, or to stay?")
def share_dropped(dropout: Any) -> None:
    share = (dropout(torch.ones(100, 100), 0.2, True) == 0).float().mean()
    expect(share, 0.2, call="the fraction of zeros when p = 0.2", atol=0.03)


@promise("dropout", "Draws anew for each row and each call", hint="What shape is your mask?")
def fresh_masks(dropout: Any) -> None:
    first, second = (dropout(torch.ones(2, 50), 0.5, True) for _ in range(2))
    require(not torch.equal(first[0], first[1]), "Two rows lost the same elements.")
    require(not torch.equal(first, second), "Two calls dropped the same elements.")


@promise("dropout", "Changes nothing when not training", hint="Not even the scale.")
def not_training(dropout: Any) -> None:
    x = torch.tensor([1.0, -2, 3, 4])
    expect(dropout(x.clone(), 0.5, False), x, call="dropout(x, 0.5, False)")


@promise(
    "MLP",
    "`MLP(3, [5, 4], 2)` has 54 parameters and gives 2 scores a sample",
    hint="Does `print(model)` show all three linear layers?",
)
def mlp_layers(MLP: Any) -> None:
    model, x = MLP(3, [5, 4], 2), torch.randn(6, 3)
    expect(tuple(model(x).shape), (6, 2), call="MLP(3, [5, 4], 2)(torch.randn(6, 3)).shape")
    require_parameters(model, x, 54)


@promise("MLP", "With no hidden sizes it is one linear layer", hint="Follow your loop for `[]`.")
def no_hidden_layers(MLP: Any) -> None:
    require_parameters(MLP(3, [], 2), torch.randn(6, 3), 8)


def _filled(model: nn.Module, x: torch.Tensor, value: float) -> nn.Module:
    model(x)
    for parameter in model.parameters():
        nn.init.constant_(parameter, value)
    return model


@promise(
    "MLP",
    "Has a ReLU after the hidden layer, and nowhere else",
    hint="With every parameter at -1, the network is -relu(-x - 1) - 1.",
)
def one_relu(MLP: Any) -> None:
    x = torch.tensor([[-3.0], [2.0]])
    model = _filled(MLP(1, [1], 1), x, -1)
    expect(model(x), torch.tensor([[-3.0], [-1.0]]), call="MLP(1, [1], 1)(x), all parameters -1")


def _require_dropout(model: nn.Module, x: torch.Tensor) -> None:
    _filled(model, x, 0.1)
    require(is_random(model.train(), x), "In training mode, two calls gave the same output.")
    require(not is_random(model.eval(), x), "In eval mode, two calls gave different outputs.")


@promise("MLP", "Drops units in training mode only", hint="How does your dropout learn the mode?")
def mlp_modes(MLP: Any) -> None:
    _require_dropout(MLP(3, [20], 2, dropout=0.5), torch.rand(6, 3))


@promise(
    "ResidualMLP",
    "Gives the same output twice",
    hint="Nothing in this network should be random once it is built.",
)
def repeatable(ResidualMLP: Any) -> None:
    require(not is_random(ResidualMLP(4, 3, 2), torch.randn(5, 4)), "Two calls disagreed.")


@promise(
    "ResidualMLP",
    "`ResidualMLP(4, 3, 2)` has 71 parameters",
    hint="Each block has 20 and the head 10. Which are missing from `named_parameters()`?",
)
def all_registered(ResidualMLP: Any) -> None:
    require_parameters(ResidualMLP(4, 3, 2), torch.randn(5, 4), 71)


@promise("TopTagger", "Has 57,102 parameters and gives 2 scores a jet", hint="Print the model.")
def tagger_layers(TopTagger: Any) -> None:
    model, x = TopTagger(), torch.randn(3, 20)
    expect(tuple(model(x).shape), (3, 2), call="TopTagger()(torch.randn(3, 20)).shape")
    require_parameters(model, x, 57_102)


@promise("TopTagger", "Drops units in training mode only", hint="Is each dropout registered?")
def tagger_modes(TopTagger: Any) -> None:
    _require_dropout(TopTagger(), torch.rand(3, 20))


@promise(
    "TopTagger",
    "Has both dropouts, at their rates",
    hint="With all parameters equal, only dropout makes equal jets score differently. "
    "Too little spread means too little dropout.",
)
def tagger_rates(TopTagger: Any) -> None:
    jets = torch.ones(2000, 20)
    scores = _filled(TopTagger(), jets[:2], 0.1).train()(jets)[:, 0].detach()
    expect(scores.std() / scores.mean(), 0.059, call="the relative spread of a score", rtol=0.08)


def _train_one_feature(train_tagger: Any) -> tuple[nn.Linear, list[Any], list[bool]]:
    """Two epochs of 5 equal samples, in batches of 2, at a rate of 0.001."""
    model = nn.Linear(1, 2, bias=False).eval()
    nn.init.zeros_(model.weight)
    losses: list[Any] = []
    modes = []

    def on_step(loss: Any) -> None:
        losses.append(loss)
        modes.append(model.training)

    train_tagger(model, torch.ones(5, 1), torch.zeros(5, dtype=torch.int64), 2, 2, 0.001, on_step)
    return model, losses, modes


@promise(
    "train_tagger",
    "Reports a plain loss for every batch, the short one too",
    hint="5 samples in batches of 2 make three batches.",
)
def reports_losses(train_tagger: Any) -> None:
    _, losses, _ = _train_one_feature(train_tagger)
    require(len(losses) == 6, f"2 epochs of 3 batches called `on_step` {len(losses)} times.")
    require(not torch.is_tensor(losses[0]), "`on_step` was given a tensor.")
    expect(losses[0], 0.693147, call="the first loss, when both scores are 0")


@promise(
    "train_tagger",
    "Six steps move a weight by 6 times `lr`",
    hint="Under a steady gradient, each Adam step is as long as its learning rate. "
    "Are old gradients cleared?",
)
def adam_steps(train_tagger: Any) -> None:
    model, _, _ = _train_one_feature(train_tagger)
    expect(
        model.weight[0].item() / 0.001, 6.0, call="the distance moved, in units of lr", rtol=0.005
    )


@promise("train_tagger", "Trains in training mode, and ends in eval mode", hint="Set both.")
def sets_modes(train_tagger: Any) -> None:
    model, _, modes = _train_one_feature(train_tagger)
    require(any(modes), "The model arrived in eval mode, and was trained in it.")
    require(not model.training, "The model was left in training mode.")


@promise(
    "roc_points",
    "Gives the worked example",
    hint="Go from the highest cut down; each class has its own denominator.",
)
def worked_example(roc_points: Any) -> None:
    scores, labels = torch.tensor([0.4, 0.9, 0.1, 0.7, 0.6]), torch.tensor([0, 1, 0, 0, 1])
    want = (torch.tensor([0, 0, 1, 1, 2, 3]) / 3, torch.tensor([0, 1, 1, 2, 2, 2]) / 2)
    expect(tuple(roc_points(scores, labels)), want, call="roc_points(scores, labels)")


@promise("roc_points", "Tied scores pass together", hint="How many different cuts are there?")
def ties(roc_points: Any) -> None:
    scores, labels = torch.tensor([2.0, 5, 2]), torch.tensor([1, 1, 0])
    want = (torch.tensor([0.0, 0, 1]), torch.tensor([0, 0.5, 1]))
    expect(tuple(roc_points(scores, labels)), want, call="roc_points(scores, labels)")


@promise(
    "background_rejection",
    "Uses the first point that reaches the efficiency",
    hint="That is not always the nearest point.",
)
def first_point(background_rejection: Any) -> None:
    fpr, tpr = torch.tensor([0, 0.1, 0.25, 1]), torch.tensor([0, 0.5, 0.75, 1])
    expect(background_rejection(fpr, tpr, 0.5), 10.0, call="background_rejection(fpr, tpr, 0.5)")
    expect(background_rejection(fpr, tpr, 0.6), 4.0, call="background_rejection(fpr, tpr, 0.6)")


@promise(
    "background_rejection",
    "Is infinite when no background passes",
    hint="Python and PyTorch disagree about dividing by zero.",
)
def no_background(background_rejection: Any) -> None:
    got = background_rejection(torch.tensor([0.0, 0, 1]), torch.tensor([0.0, 1, 1]), 0.5)
    require(got == float("inf"), f"For a perfect tagger, the rejection was {got!r}.")
