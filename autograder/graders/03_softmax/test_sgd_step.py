import torch

from torchgrade.grader import assert_close, builds_on, likely, once, side_promise, weight

from .probes import uses_an_optimizer

RATES = (0.3, 0.07)
FORMULA = "Each entry moves against its own gradient, by lr times that gradient."
BY_HAND = "A torch.optim optimizer took the step: this one is by hand."
TRACKED = "Autograd is recording the update itself."


def stand_in(parameters, lr):
    optimizer = torch.optim.SGD(parameters, lr=lr)
    optimizer.step()
    optimizer.zero_grad()


@once
def problem():
    """Row 0 is the start, and each later row the gradients of one step."""
    return 4 * torch.randn(1 + len(RATES), 16)


def two_steps(sgd_step, rows, rates):
    def unpack(row):
        return [row[:12].reshape(3, 4).clone(), row[12:15].clone(), row[15].clone()]

    parameters = [tensor.requires_grad_() for tensor in unpack(rows[0])]
    seen = {"after": [], "cleared": True, "trainable": True, "optimizer": False}
    for row, lr in zip(rows[1:], rates, strict=True):
        for parameter, gradient in zip(parameters, unpack(row), strict=True):
            parameter.grad = gradient
        seen["optimizer"] |= uses_an_optimizer(sgd_step, list(parameters), lr)
        seen["after"].append(torch.cat([p.detach().flatten() for p in parameters]))
        seen["cleared"] &= all(p.grad is None or not p.grad.any() for p in parameters)
        seen["trainable"] &= all(p.is_leaf and p.requires_grad for p in parameters)
    return seen


def observe(answer):
    with likely(TRACKED, when="leaf"):
        seen = answer.shared(two_steps, problem(), RATES)
    assert not seen["optimizer"], BY_HAND
    return seen


@weight(4)
def test_update(answer):
    """Moves each parameter against its gradient, in place"""
    start, first, second = problem().double()
    seen = observe(answer)
    lookalikes = {
        "The caller's tensors did not move: a name was rebound, or the gradients were cleared "
        "too early.": start,
        "The step goes uphill.": lambda: start + RATES[0] * first,
        "The learning rate is not used.": lambda: start - first,
    }
    want = start - RATES[0] * first
    assert_close(seen["after"][0], want, FORMULA, lookalikes=lookalikes, what="a parameter")
    cause = "A step depends on something besides its own gradients and lr."
    assert_close(
        seen["after"][1], want - RATES[1] * second, cause, what="a parameter after two steps"
    )
    assert seen["trainable"], (
        "After the step, a parameter is no longer a leaf that needs gradients."
    )


@weight(2)
@side_promise
def test_clears_gradients(answer):
    """Leaves every gradient cleared"""
    assert observe(answer)["cleared"], (
        "A gradient is still there after the step, so the next backward() would add to it."
    )


def step_with_unused(sgd_step, rows, lr):
    first, unused, last = (row.clone().requires_grad_() for row in rows[:3])
    first.grad, last.grad = rows[3].clone(), rows[4].clone()
    by_hand = not uses_an_optimizer(sgd_step, iter([first, unused, last]), lr)
    cleared = all(p.grad is None or not p.grad.any() for p in (first, last))
    return torch.stack([first, unused, last]).detach(), cleared, by_hand


@weight(2)
@builds_on(test_update)
def test_any_parameters(answer):
    """Takes a generator, and skips a parameter that has no gradient"""
    rows = torch.randn(5, 2)
    with (
        likely("A parameter that the loss did not use has None for a gradient.", when="None"),
        likely("The parameters may come from a generator, which is no list.", when="iterator"),
    ):
        after, cleared, by_hand = answer.probe(step_with_unused, rows, 0.5)
    assert by_hand, BY_HAND
    want = rows[:3] - 0.5 * torch.stack([rows[3], torch.zeros(2), rows[4]])
    cause = "The step must go on past a parameter with no gradient, and read a generator once."
    assert_close(after, want, cause, what="a parameter")
    assert cleared or not observe(answer)["cleared"], (
        "The gradients were not cleared this time: a generator is empty on a second pass."
    )
