from functools import partial

import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_close,
    builds_on,
    is_close,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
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


@weight(5)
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
    """Starts a new list at each call, even for a single step"""
    losses = answer.probe(train_twice, *problem(), RECIPE)
    cause = "A second call should carry on from the weights that the first one left."
    assert_close(loss_list(losses, 1), expected()[0][1:2], cause, what="the second call's losses")


def train_twice(train_model, model, x, y, recipe):
    optimizer = recipe(model.parameters())
    train_model(model, x, y, lopsided_loss, optimizer, 1)
    model.zero_grad()
    return train_model(model, x, y, lopsided_loss, optimizer, 1)


@side_promise
def test_data_unchanged(answer):
    """Leaves `x` and `y` unchanged"""
    assert all(map(is_close, outcome(answer)["data"], problem()[1:])), (
        "The data was changed, probably by an in-place operation."
    )
