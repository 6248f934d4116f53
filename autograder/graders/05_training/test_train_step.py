import torch

from torchgrade.grader import assert_close, builds_on, once, side_promise, weight

from ..loop_checks import (
    assert_no_device_fault,
    assert_plain,
    assert_stepped,
    assert_train_mode,
    draw_problem,
    loss_on,
)
from ..loops import Toy, device_faults, unusual_loss
from ..odd_batches import Picky
from ..odd_checks import (
    RTOL,
    assert_trained_weight,
    assert_training_loss,
    dtype_cases,
    loader_cases,
    loss_cases,
    outcomes,
)

BATCHES = [[0, 1, 2, 3], [4], [5, 6, 7, 8, 9, 10]]
LR, MOMENTUM = 0.3, 0.8


def stand_in(model, x, y, loss_fn, optimizer):
    place = next(model.parameters()).device

    def closure():
        optimizer.zero_grad()
        value = loss_fn(model.train()(x.to(place)), y.to(place))
        value.backward()
        return value.detach()

    return float(optimizer.step(closure))


@once
def problem():
    return draw_problem(11, misses=range(0, 11, 2))


def take_steps(train_step, problem, device):
    passes, losses, weights, draws = [], [], [], set()
    model = Toy(problem.weights, passes.append).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=LR, momentum=MOMENTUM)
    for rows in BATCHES:
        x, y = problem.x[rows].to(device), problem.y[rows].to(device)
        losses.append(train_step(model.eval(), x, y, unusual_loss, optimizer))
        weights.append(model.flat_weights())
        draws.add(torch.rand(()).item())
    return {"passes": passes, "losses": losses, "weights": weights, "reseeds": len(draws) == 1}


def step_through(train_step, case):
    model, total = Picky(case, training=True), 0.0
    optimizer = case.optimizer(model.parameters())
    for rows, size in zip(case.batches(), case.sizes, strict=True):
        total += size * train_step(model, case.x[rows], case.y[rows], case.loss_fn, optimizer)
    return float(total) / sum(case.sizes), model.weight.item()


def step_elsewhere(train_step):
    def run(model, loader):
        optimizer = torch.optim.SGD(model.parameters(), lr=LR)
        train_step(model, *loader.dataset.tensors, model.loss_fn, optimizer)

    return device_faults(run)


def steps(answer):
    return answer.shared(take_steps, problem(), answer.device)


@weight(2)
def test_first_step(answer):
    """Moves the weights down this batch's gradient"""
    assert_stepped(steps(answer)["weights"][0], problem(), BATCHES[:1], unusual_loss, LR)


@weight(3)
def test_later_steps(answer):
    """Later steps use their own gradient and the optimizer's state"""
    weights = steps(answer)["weights"][-1]
    assert_stepped(weights, problem(), BATCHES, unusual_loss, LR, MOMENTUM)


@weight(2)
def test_returned_loss(answer):
    """Returns the loss that it stepped on, as a number"""
    run = steps(answer)
    before = [problem().weights, *run["weights"][:-1]]
    for got, rows, old, new in zip(run["losses"], BATCHES, before, run["weights"], strict=True):
        assert_plain(got, "the returned loss")
        assert isinstance(got, float), "The returned loss is not a Python `float`."
        want = loss_on(problem(), old, rows, unusual_loss)
        assert_close(
            got,
            want,
            "It should be what `loss_fn` gave for this batch.",
            what="the returned loss",
            lookalikes={
                "This is the loss after the step.": loss_on(problem(), new, rows, unusual_loss),
                "The loss was multiplied by the batch size.": want * len(rows),
            },
        )


@builds_on(test_first_step, test_later_steps, test_returned_loss)
def test_unusual_batches(answer):
    """Takes the same plain step on any batch, with any loss"""
    cases = loader_cases() + loss_cases() + dtype_cases()
    for case, (loss, trained) in outcomes(answer, step_through, cases):
        rtol = 1e-10 if case.x.dtype == torch.float64 else RTOL
        assert_training_loss(loss, case, "the returned loss", rtol=rtol)
        assert_trained_weight(trained, case)


@side_promise
def test_one_pass_in_train_mode(answer):
    """Runs the model once, in train mode"""
    passes = steps(answer)["passes"]
    assert_train_mode(passes)
    assert len(passes) == len(BATCHES), (
        "The model ran more than once in a step. With dropout, two passes give different losses."
    )
    assert not steps(answer)["reseeds"], (
        "Each step reseeds the generator, so dropout would always drop the same units."
    )


@side_promise
def test_device(answer):
    """Moves the batch to the model's device"""
    assert_no_device_fault(answer.probe(step_elsewhere))
