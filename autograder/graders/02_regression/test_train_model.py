import copy
from functools import partial

import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import (
    assert_close,
    builds_on,
    fail,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

from ..special_cases import (
    is_same,
    outcomes,
    table,
)
from .descent import descend, flat_weights, lopsided_loss, loss_list, small_problem

pytestmark = on_cpu

STEPS = 4
RECIPE = partial(torch.optim.SGD, lr=0.07, momentum=0.8)


def stand_in(model, x, y, loss_fn, optimizer, steps):
    def closure():
        model.zero_grad()
        loss = loss_fn(model(x), y)
        loss.backward()
        return loss.item()

    return [optimizer.step(closure) for _ in range(steps)]


def train(train_model, model, x, y, recipe, steps):
    losses = train_model(model, x, y, lopsided_loss, recipe(model.parameters()), steps)
    return {"losses": losses, "weights": flat_weights(model), "data": (x, y)}


@once
def problem():
    return small_problem()


@once
def expected():
    return descend(*problem(), RECIPE, STEPS)


def outcome(answer):
    with likely("`backward()` was called twice on one loss.", when="second time"):
        return answer.shared(train, *problem(), RECIPE, STEPS)


def weights_after(recipe=RECIPE, steps=STEPS, **mistake):
    return lambda: descend(*problem(), recipe, steps, **mistake)[1]


@weight(6)
def test_final_weights(answer):
    """Takes `steps` steps of the given optimizer"""
    assert_close(
        outcome(answer)["weights"],
        expected()[1],
        "Each step should use the given optimizer, on a fresh gradient of the given loss.",
        what="the weights afterwards",
        lookalikes={
            "The weights never moved. Either no step is taken, or the gradients are missing or "
            "already cleared when it is.": flat_weights(problem()[0]),
            "Gradients pile up: they are not cleared on every step.": weights_after(clear=False),
            "There is one step too few.": weights_after(steps=STEPS - 1),
            "There is one step too many.": weights_after(steps=STEPS + 1),
            "The loss is the mean squared error, not `loss_fn`.": weights_after(loss_fn=F.mse_loss),
            "`loss_fn` gets its arguments the wrong way round.": weights_after(
                loss_fn=lambda predictions, targets: lopsided_loss(targets, predictions)
            ),
            "The given optimizer's memory of earlier steps is lost or unused.": weights_after(
                partial(RECIPE, momentum=0)
            ),
        },
    )


@weight(3)
@builds_on(test_final_weights)
def test_losses(answer):
    """Returns the loss before each step, as a float"""
    losses, _ = expected()
    assert_close(
        loss_list(outcome(answer)["losses"], STEPS),
        losses[:-1],
        "These are not the losses that the steps should have been taken on.",
        what="the list of losses",
        lookalikes={"The losses were measured after each step, not before it.": losses[1:]},
    )


@builds_on(test_final_weights, test_losses)
def test_second_call(answer):
    """Carries on at a second call, with a new list"""
    losses = answer.probe(train_twice, *problem(), RECIPE)
    cause = "A second call should carry on from the weights and the optimizer of the first."
    assert_close(loss_list(losses, 2), expected()[0][1:3], cause, what="the second call's losses")


def train_twice(train_model, model, x, y, recipe):
    optimizer = recipe(model.parameters())
    train_model(model, x, y, lopsided_loss, optimizer, 1)
    return train_model(model, x, y, lopsided_loss, optimizer, 2)


@side_promise
def test_data_unchanged(answer):
    """Leaves `x` and `y` unchanged"""
    assert all(map(is_same, outcome(answer)["data"], problem()[1:])), (
        "The data was changed, probably by an in-place operation."
    )


def negative_loss(predictions, targets):
    return -(predictions * targets).sum()


def train_counting(train_model, model, x, y, loss_fn, lr, steps):
    optimizer, taken = torch.optim.SGD(model.parameters(), lr=lr), []
    optimizer.register_step_post_hook(lambda *_: taken.append(1))
    return train_model(model, x, y, loss_fn, optimizer, steps), len(taken)


@table
def special_cases():
    def line(x, y, loss_fn, lr, steps):
        model = nn.Linear(1, 1, bias=False)
        nn.init.ones_(model.weight)
        return model, x * torch.ones(1, 1), y * torch.ones(1, 1), loss_fn, lr, steps

    layers = nn.Flatten(), nn.Linear(4, 3), nn.BatchNorm1d(3)
    images = torch.randn(300, 2, 2), torch.randint(3, (300,))
    return {
        "Zero steps should do nothing.": line(1, 2, F.mse_loss, 0.1, 0),
        "Training goes on even when the loss is 0, or stands still.": line(1, 1, F.mse_loss, 1, 13),
        "Training goes on, unclipped, even when the loss rises to `inf` and `nan`.": (
            line(1, 0, F.mse_loss, 500, 17)
        ),
        "A loss may be tiny or negative. Is it rounded?": line(1e-9, 1, negative_loss, 1e9, 3),
        "The data or the model was altered: in its size, shape, dtype or mode.": (
            nn.Sequential(*layers),
            *images,
            F.cross_entropy,
            0.5,
            2,
        ),
    }


@once
def special_losses():
    def losses(model, x, y, loss_fn, lr, steps):
        model = copy.deepcopy(model)
        optimizer = torch.optim.SGD(model.parameters(), lr=lr)
        return torch.tensor(stand_in(model, x, y, loss_fn, optimizer, steps))

    return {cause: losses(*args) for cause, args in special_cases().items()}


@builds_on(test_final_weights, test_losses, test_second_call)
def test_special_runs(answer):
    """Takes every step as it is, whatever the model, the data and the loss"""
    for cause, (*_, steps), (losses, taken) in outcomes(answer, special_cases(), train_counting):
        if taken != steps:
            fail(f"The optimizer took {taken} steps, not {steps}.", cause)
        want = special_losses()[cause]
        assert_close(loss_list(losses, steps), want, cause, what="the losses", atol=0)
