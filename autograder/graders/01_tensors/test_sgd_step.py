import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from torchgrade.grader import (
    assert_close,
    builds_on,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

from ..special_cases import (
    FLOAT64,
    HUGE,
    STRIDED,
    TINY,
    ZEROS,
    assert_precise,
    outcomes,
    strided,
    table,
)

pytestmark = on_cpu

SHAPES = (3, 4), (4,), ()


def stand_in(params, lr):
    optimizer = torch.optim.SGD(params, lr=lr)
    optimizer.step()
    optimizer.zero_grad()


def step_once(sgd_step, params, grads, lr):
    for param, grad in zip(params, grads, strict=True):
        param.requires_grad_().grad = grad
    optimizer_steps, given = [], list(params)
    with register_optimizer_step_pre_hook(lambda *_: optimizer_steps.append(1)):
        sgd_step(given, lr)
    return {
        "params": params,
        "grads": [param.grad for param in params],
        "trainable": all(param.is_leaf and param.requires_grad for param in params),
        "list_kept": list(map(id, given)) == list(map(id, params)),
        "recording": torch.is_grad_enabled(),
        "used_optim": bool(optimizer_steps),
    }


@once
def problem():
    params, grads = ([5 * torch.randn(shape) for shape in SHAPES] for _ in range(2))
    return params, grads, 0.2 + 0.2 * torch.rand(()).item()


def step(answer):
    with likely("Autograd is recording the update.", when="leaf Variable"):
        after = answer.shared(step_once, *problem())
    assert not after["used_optim"], "The step was taken by `torch.optim`, not by hand."
    return after


@weight(4)
def test_moves_downhill(answer):
    """Moves every parameter by `lr` times its gradient, in place"""
    (params, grads, lr), after = problem(), step(answer)
    for index, (param, grad) in enumerate(zip(params, grads, strict=True)):
        assert_close(
            after["params"][index],
            param.double() - lr * grad,
            "The size of the step does not follow the formula.",
            what=f"`params[{index}]` afterwards",
            lookalikes={
                "The caller's tensor did not move. The update may have made a new tensor, "
                "skipped this one, or come after the gradient was cleared.": param,
                "The step goes uphill.": param + lr * grad,
                "The learning rate is not used.": param - grad,
            },
        )


@side_promise
@weight(2)
def test_ready_for_next_step(answer):
    """Leaves trainable leaves, with their gradients cleared"""
    after = step(answer)
    assert after["trainable"], "A parameter is no longer a leaf that requires gradients."
    assert after["list_kept"], "The list no longer holds the caller's tensors in their order."
    assert after["recording"], "Autograd's recording was switched off, and left off."
    assert all(grad is None or not grad.any() for grad in after["grads"]), (
        "A gradient was not cleared, so the next `backward()` would add to it."
    )


def step_twice(sgd_step, params, grads, lr):
    """Two steps on the same gradients; the parameters, and whether their gradients are clear."""
    for _ in range(2):
        for param, grad in zip(params, grads, strict=True):
            param.requires_grad_().grad = grad.clone()
        sgd_step(list(params), lr)
    cleared = all(param.grad is None or not param.grad.any() for param in params)
    return torch.cat([param.flatten() for param in params]), cleared


@table
def special_cases():
    def case(lr, size=1.0, slope=1.0, dtype=torch.float32):
        param, grad = torch.randn(2, 4, dtype=dtype)
        return [size * param], [slope * grad], lr

    return {
        "A second step should follow the same formula as the first.": case(0.3),
        "A rate of 0 moves nothing, and still clears the gradients.": case(0.0),
        "A rate above 1 is used like any other.": case(30.0),
        FLOAT64: case(0.1, dtype=torch.float64),
        TINY: case(0.3, size=1e-12, slope=1e-12),
        HUGE: case(1e-9, size=1e6, slope=1e15),
        ZEROS: ([torch.ones(2), torch.zeros(2)], [torch.zeros(2), torch.tensor([0.0, 1])], 0.5),
        STRIDED: ([strided(3, 3)], [torch.randn(3, 3)], 0.3),
        "Some of a long list are left out.": ([*torch.ones(12, 1)], [*torch.randn(12, 1)], 0.3),
    }


@builds_on(test_moves_downhill, test_ready_for_next_step)
def test_special_steps(answer):
    """Follows the formula at any rate and gradient, step after step"""
    for cause, (params, grads, lr), (got, cleared) in outcomes(answer, special_cases(), step_twice):
        start, slope = (torch.cat([one.flatten() for one in part]) for part in (params, grads))
        want = start.double() - 2 * lr * slope.double()
        assert_precise(got, want, start.dtype, cause, what="the parameters after two steps")
        assert cleared, f"A gradient was not cleared. {cause}"
