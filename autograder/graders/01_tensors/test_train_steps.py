import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_close,
    assert_number,
    builds_on,
    on_cpu,
    once,
    side_promise,
    weight,
)

from ..special_cases import (
    is_same,
    outcomes,
)
from .network import NAMES, probabilities, random_params

pytestmark = on_cpu

LR = 0.3
# Wide enough for the 1e-6 guard that a learner's own loss may have.
TOLERANCE = {"rtol": 1e-3, "atol": 1e-4}


def stand_in(params, batches, lr):
    optimizer, losses = torch.optim.SGD(params, lr=lr), []
    for x, y in batches:
        scores = F.linear(F.linear(x, params[0].T, params[1]).relu(), params[2].T, params[3])
        losses.append(F.binary_cross_entropy_with_logits(scores.flatten(), y))
        losses[-1].backward()
        optimizer.step()
        optimizer.zero_grad()
    return [loss.item() for loss in losses]


def train(train_steps, params, batches, lr):
    leaves = [param.requires_grad_() for param in params]
    return {"losses": train_steps(leaves, batches, lr), "params": params, "batches": batches}


def loss_on(params, batch):
    return F.binary_cross_entropy(probabilities(params, batch[0]), batch[1].double())


def descend(params, batches, lr=LR, carry=0):
    """The parameters before each step and after the last. `carry=1` never clears gradients."""
    path, total = [[param.double() for param in params]], [0] * 4
    for batch in batches:
        leaves = [param.clone().requires_grad_() for param in path[-1]]
        grads = torch.autograd.grad(loss_on(leaves, batch), leaves)
        total = [grad + carry * old for grad, old in zip(grads, total, strict=True)]
        path.append([param - lr * grad for param, grad in zip(path[-1], total, strict=True)])
    return path


def is_clear_of_kinks(path, batches):
    """At ReLU's kink, rounding would decide the gradient."""
    steps = zip(path, batches, strict=False)
    return all((x.double() @ w1 + b1).abs().min() > 1e-3 for (w1, b1, *_), (x, _) in steps)


@once
def problem():
    """A start, batches and the path between them."""
    while True:
        start = random_params(3, 6)
        batches = [(torch.randn(n, 3), (torch.arange(n) % 2).float()) for n in (5, 4, 1, 2)]
        path = descend(start, batches)
        if is_clear_of_kinks(path, batches):
            return start, batches, path


def outcome(answer):
    start, batches, _ = problem()
    return answer.shared(train, start, batches, LR)


@weight(5)
def test_final_weights(answer):
    """Takes one step for each batch, in place"""
    start, batches, path = problem()
    for index, name in enumerate(NAMES):
        assert_close(
            outcome(answer)["params"][index],
            path[-1][index],
            "Each batch in turn should give one step, of rate `lr`, on its own mean loss.",
            what=f"`{name}` afterwards",
            lookalikes={
                "The caller's parameters never moved.": start[index],
                "Training stopped after the first batch.": path[1][index],
                "The last batch was not stepped on.": path[-2][index],
                "Old gradients are never cleared, so they pile up.": (
                    lambda index=index: descend(start, batches, carry=1)[-1][index]
                ),
            },
            **TOLERANCE,
        )


@weight(3)
def test_losses(answer):
    """Returns each batch's loss before its step, as a float"""
    _, batches, path = problem()
    losses = outcome(answer)["losses"]
    assert isinstance(losses, list) and len(losses) == len(batches), (
        "The result should be a list with one loss for each batch."
    )
    for loss in losses:
        assert_number(loss, "A loss kept as a tensor holds on to its record.", what="a loss")
        assert type(loss) is float, "A loss is a NumPy number or an int, not a Python float."
    assert_close(
        torch.tensor(losses),
        torch.stack(list(map(loss_on, path, batches))),
        "These are not the mean losses that the steps should have been taken on.",
        what="the list of losses",
        lookalikes={
            "The losses were measured after each step, not before it.": (
                lambda: torch.stack(list(map(loss_on, path[1:], batches)))
            )
        },
        **TOLERANCE,
    )


@side_promise
def test_batches_unchanged(answer):
    """Leaves the batches unchanged"""
    before, after = (sum(batches, ()) for batches in (problem()[1], outcome(answer)["batches"]))
    assert len(after) == len(before) and all(map(is_same, after, before)), (
        "The batches were changed, reordered or taken out of their list."
    )


def train_flat(train_steps, params, batches, lr):
    after = train(train_steps, params, batches, lr)
    return after["losses"], torch.cat([param.flatten() for param in params])


def gentle_run(lr, size, repeats, gain=1.0):
    """One batch again and again, with inputs `gain` times larger and losses near log 2."""
    while True:
        w1, b1, w2, b2 = random_params(2, 3)
        start = [w1 / gain, b1, w2 / 3, b2 / 3]
        batches = [(gain * torch.randn(size, 2), (torch.arange(size) % 3 > 0).float())] * repeats
        path = descend(start, batches, lr)
        losses = torch.stack(list(map(loss_on, path, batches)))
        if is_clear_of_kinks(path, batches) and losses.max() < 0.9:
            return (start, batches, lr), losses, torch.cat([one.flatten() for one in path[-1]])


@once
def special_runs():
    return {
        "A rate of 0 moves nothing, and each batch still has its loss.": gentle_run(0.0, 3, 2),
        "A large gradient is clipped, or a small rate is not used.": gentle_run(1e-8, 4, 1, 1e4),
        "A large batch, or a rate above 1, is not used as it is.": gentle_run(1.5, 300, 1),
        "A long run is cut short, its rate changes or its losses are rounded.": (
            gentle_run(0.02, 4, 12)
        ),
    }


@builds_on(test_final_weights, test_losses, test_batches_unchanged)
def test_special_runs(answer):
    """Takes plain steps at any rate, on any batches"""
    cases = {cause: args for cause, (args, _, _) in special_runs().items()}
    for cause, _, (losses, weights) in outcomes(answer, cases, train_flat):
        _, want_losses, want = special_runs()[cause]
        assert_close(torch.tensor(losses), want_losses, cause, what="the losses", rtol=2e-5)
        assert_close(weights, want, cause, what="the parameters afterwards")
