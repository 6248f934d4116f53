import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from torchgrade.grader import assert_close, builds_on, likely, once, side_promise, weight

from .probes import by_columns

RATES = (0.3, 0.07)
FORMULA = "Each entry moves against its own gradient, by lr times that gradient."
BY_HAND = "A torch.optim optimizer took the step: this one is by hand."
TRACKED = "Autograd is recording the update itself."
AS_GIVEN = "The step holds something extra: a clip, a threshold, a decay or a default rate."


def stand_in(parameters, lr):
    optimizer = torch.optim.SGD(parameters, lr=lr)
    optimizer.step()
    optimizer.zero_grad()


@once
def problem():
    """Row 0 is the start, and each later row the gradients of one step."""
    return 4 * torch.randn(1 + len(RATES), 16)


def watch_step(sgd_step, parameters, lr, grad_enabled=True):
    """Whether an optimizer took the step, and whether autograd was left as it was found."""
    steps = []
    with (
        register_optimizer_step_pre_hook(lambda *_: steps.append(1)),
        torch.set_grad_enabled(grad_enabled),
    ):
        sgd_step(parameters, lr)
        return bool(steps), torch.is_grad_enabled() == grad_enabled


def is_cleared(parameter):
    return parameter.grad is None or not parameter.grad.any()


def two_steps(sgd_step, rows, rates):
    def unpack(row):
        return [row[:12].reshape(3, 4).clone(), row[12:15].clone(), row[15].clone()]

    parameters = [tensor.requires_grad_() for tensor in unpack(rows[0])]
    seen = {"after": [], "cleared": True, "trainable": True, "optimizer": False, "mode": True}
    for row, lr, grad_enabled in zip(rows[1:], rates, (True, False), strict=True):
        for parameter, gradient in zip(parameters, unpack(row), strict=True):
            parameter.grad = gradient
        used_optimizer, kept_mode = watch_step(sgd_step, list(parameters), lr, grad_enabled)
        seen["optimizer"] |= used_optimizer
        seen["mode"] &= kept_mode
        seen["after"].append(torch.cat([p.detach().flatten() for p in parameters]))
        seen["cleared"] &= all(map(is_cleared, parameters))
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


@side_promise
def test_autograd_as_found(answer):
    """Leaves autograd on or off, as it found it"""
    assert observe(answer)["mode"], (
        "Autograd is switched off or on and not put back, which affects all later code."
    )


def step_with_unused(sgd_step, rows, lr):
    first, unused, last = (row.clone().requires_grad_() for row in rows[:3])
    first.grad, last.grad = rows[3].clone(), rows[4].clone()
    frozen = torch.ones(2)
    used_optimizer, _ = watch_step(sgd_step, iter([first, unused, frozen, last]), lr)
    cleared = is_cleared(first) and is_cleared(last)
    skipped = unused.requires_grad and not frozen.requires_grad
    return torch.stack([first, unused, last]).detach(), cleared, skipped, not used_optimizer


@weight(2)
@builds_on(test_update)
def test_any_parameters(answer):
    """Takes a generator, and skips a parameter that has no gradient"""
    rows = torch.randn(5, 2)
    with (
        likely("A parameter that the loss did not use has None for a gradient.", when="None"),
        likely("The parameters may come from a generator, which is no list.", when="iterator"),
    ):
        after, cleared, skipped, by_hand = answer.probe(step_with_unused, rows, 0.5)
    assert by_hand, BY_HAND
    want = rows[:3] - 0.5 * torch.stack([rows[3], torch.zeros(2), rows[4]])
    cause = "The step must go on past a parameter with no gradient, and read a generator once."
    assert_close(after, want, cause, what="a parameter")
    assert skipped, "A parameter with no gradient was not left alone: its requires_grad changed."
    assert cleared or not observe(answer)["cleared"], (
        "The gradients were not cleared this time: a generator is empty on a second pass."
    )


@once
def special_steps():
    """By name: the start, the gradient, the rate, and the likely cause of a failure."""
    # Of opposite signs, so that no digits cancel.
    start, gradient = 1 + torch.rand(2, 3), -1 - torch.rand(2, 3)
    sizes = torch.tensor([1e-20, 1.0, 1e20])
    narrowed = "A conversion to float32 costs digits, or changes the dtype."
    layout = "A reshaped parameter may be a copy, and `view` needs a contiguous one."
    return {
        "tiny and huge numbers": (start * sizes, gradient * sizes, 30.0, AS_GIVEN),
        "a tiny rate": (0 * start, gradient, 1e-12, AS_GIVEN),
        "a rate of 0": (start, gradient, 0.0, AS_GIVEN),
        "float64": (start.double() / 3, gradient.double() / 3, 0.1, narrowed),
        "a transposed layout": (by_columns(start), gradient, 0.1, layout),
    }


def step_each(sgd_step, steps):
    seen = []
    for start, gradient, lr in steps:
        parameter = start.clone().requires_grad_()
        parameter.grad = gradient.clone()
        sgd_step([parameter], lr)
        seen.append((parameter, is_cleared(parameter)))
    return seen


@builds_on(test_update)
def test_any_numbers(answer):
    """Follows the formula for any gradient, rate, dtype and layout"""
    with likely("The code assumes a parameter's dtype or layout, or a rate above 0."):
        seen = answer.probe(step_each, [case[:3] for case in special_steps().values()])
    for (name, case), (got, cleared) in zip(special_steps().items(), seen, strict=True):
        start, gradient, lr, cause = case
        want, rtol = start - lr * gradient, 100 * torch.finfo(start.dtype).eps
        assert_close(got, want, cause, what=f"a parameter, with {name},", rtol=rtol, atol=0)
        assert cleared or not observe(answer)["cleared"], f"With {name}, .grad was not cleared."
