import copy
from functools import partial

import torch
from torch import nn

from torchgrade.grader import (
    assert_close,
    builds_on,
    on_cpu,
    once,
    side_promise,
    weight,
)

from ..special_cases import (
    is_same,
)
from .descent import descend, flat_weights, lopsided_loss, loss_list, small_problem

pytestmark = on_cpu

STEPS = 3
RECIPES = {
    "plain": partial(torch.optim.SGD, lr=0.05),
    "momentum": partial(torch.optim.SGD, lr=0.1, momentum=0.8),
    "adam": partial(torch.optim.Adam, lr=0.03, eps=1e-3),  # eps steadies gradients near zero
}


def stand_in(model, x, y, loss_fn, recipes, steps):
    def run(trial, recipe):
        optimizer = recipe(trial.parameters())

        def closure():
            optimizer.zero_grad()
            loss = loss_fn(trial(x), y)
            loss.backward()
            return loss.item()

        return [optimizer.step(closure) for _ in range(steps)]

    return {name: run(copy.deepcopy(model), recipe) for name, recipe in recipes.items()}


def compare(compare_optimizers, model, x, y, recipes, steps):
    histories = compare_optimizers(model, x, y, lopsided_loss, recipes, steps)
    return {"histories": histories, "arguments": (flat_weights(model), x, y)}


@once
def problem():
    return small_problem()


@once
def expected():
    return {name: descend(*problem(), recipe, STEPS)[0][:-1] for name, recipe in RECIPES.items()}


def outcome(answer):
    return answer.shared(compare, *problem(), RECIPES, STEPS)


def histories(answer):
    result = outcome(answer)["histories"]
    assert isinstance(result, dict) and result.keys() == RECIPES.keys(), (
        "The result should be a dict with an entry for each recipe, under the recipe's name."
    )
    return {name: loss_list(losses, STEPS) for name, losses in result.items()}


@weight(2)
def test_same_start(answer):
    """Starts every run from the model's weights"""
    for name, losses in histories(answer).items():
        assert_close(
            losses[0],
            expected()[name][0],
            "This run did not start from the given model and loss. It may carry on from the run "
            "before it, or start from new random weights.",
            what=f"the first loss of `{name}`",
        )


@weight(5)
@builds_on(test_same_start)
def test_each_recipe(answer):
    """Trains each run with its own recipe"""
    for name, losses in histories(answer).items():
        want = expected()[name]
        assert_close(
            losses,
            want,
            "Each run should take the steps of its own recipe, from the common start.",
            what=f"the losses of `{name}`",
            lookalikes={
                "The loss never changes: the optimizer holds the parameters of another model "
                "than the one that is run.": want[:1].expand(STEPS)
            },
        )


@side_promise
@weight(2)
def test_arguments_unchanged(answer):
    """Leaves the model and the data as they were"""
    model, *data = problem()
    weights, *data_after = outcome(answer)["arguments"]
    assert is_same(weights, flat_weights(model)), (
        "The caller's model was trained. A shallow copy, or a bare `state_dict()`, still shares "
        "its weights."
    )
    assert all(map(is_same, data_after, data)), "`x` or `y` was changed in place."


def compare_with_statistics(compare_optimizers, model, x, y, recipes, steps):
    histories = compare_optimizers(model, x, y, lopsided_loss, recipes, steps)
    idle = compare_optimizers(model, x, y, lopsided_loss, {"calm": recipes["calm"]}, 0)
    trainable = [param.requires_grad for param in model.parameters()]
    return histories, idle, model[1].running_mean, flat_weights(model), [model.training, *trainable]


@once
def special_problem():
    """A model with running statistics; a run that diverges, then two that are alike."""
    model = nn.Sequential(nn.Linear(2, 2), nn.BatchNorm1d(2))
    x, y = torch.randn(2, 9, 2)
    calm = partial(torch.optim.SGD, lr=0.1)
    recipes = {"wild": partial(torch.optim.SGD, lr=1e30), "calm": calm, "Calm ": calm}
    return (model, x, y, recipes, STEPS), descend(model, x, y, calm, STEPS)[0][:-1]


@builds_on(test_same_start, test_each_recipe, test_arguments_unchanged)
def test_any_module(answer):
    """Handles any module, and a run that diverges"""
    args, want = special_problem()
    model, _, _, recipes, _ = args
    result, idle, mean, weights, flags = answer.probe(compare_with_statistics, *args)
    assert result.keys() == recipes.keys(), (
        "Each recipe of this call should have an entry under its own name, even if it diverges."
    )
    assert not loss_list(result["wild"], STEPS)[-1].isfinite(), "A diverged run's losses changed."
    cause = "Each run should train the model as it came: in training mode."
    for name in "calm", "Calm ":
        assert_close(loss_list(result[name], STEPS), want, cause, what="a run's losses")
    assert is_same(mean, model[1].running_mean) and is_same(weights, flat_weights(model)), (
        "The caller's model changed. A module may store more than its parameters."
    )
    assert idle == {"calm": []}, "Zero steps should give an empty list for each recipe."
    assert all(flags), "The caller's model is in another mode, or frozen."
