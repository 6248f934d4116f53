import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook

from torchgrade.grader import assert_close, likely, on_cpu, side_promise, weight

pytestmark = on_cpu

SHAPES = (3, 4), (4,), ()


def stand_in(params, lr):
    optimizer = torch.optim.SGD(params, lr=lr)
    optimizer.step()
    optimizer.zero_grad()


def step_once(sgd_step, params, grads, lr):
    for param, grad in zip(params, grads, strict=True):
        param.requires_grad_().grad = grad
    optimizer_steps = []
    with register_optimizer_step_pre_hook(lambda *_: optimizer_steps.append(1)):
        sgd_step(list(params), lr)
    return {
        "params": params,
        "grads": [param.grad for param in params],
        "trainable": all(param.is_leaf and param.requires_grad for param in params),
        "used_optim": bool(optimizer_steps),
    }


def step(answer, lr):
    params, grads = ([5 * torch.randn(shape) for shape in SHAPES] for _ in range(2))
    with likely("Autograd is recording the update.", when="leaf Variable"):
        after = answer.probe(step_once, params, grads, lr)
    assert not after["used_optim"], "The step was taken by `torch.optim`, not by hand."
    return params, grads, after


@weight(3)
def test_moves_downhill(answer):
    """Moves every parameter by `lr` times its gradient, in place"""
    lr = 0.2 + 0.2 * torch.rand(()).item()
    params, grads, after = step(answer, lr)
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
    *_, after = step(answer, 0.1)
    assert after["trainable"], "A parameter is no longer a leaf that requires gradients."
    assert all(grad is None or not grad.any() for grad in after["grads"]), (
        "A gradient was not cleared, so the next `backward()` would add to it."
    )
