import torch

from torchgrade.grader import (
    assert_close,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    FLOAT64,
    HUGE,
    TINY,
    assert_precise,
    is_same,
    outcomes,
    table,
)

pytestmark = on_cpu


def stand_in(weights, loss_fn, batches):
    total = sum(loss_fn(weights, batch) for batch in batches)
    (weights.grad,) = torch.autograd.grad(total, weights)


def wavy_loss(weights, batch):
    return torch.sin(batch @ weights).sum()


def accumulate(accumulate_gradient, weights, batches, old_gradient=None):
    weights.requires_grad_().grad = old_gradient
    accumulate_gradient(weights, wavy_loss, batches)
    return {"grad": weights.grad, "weights": weights, "batches": batches}


def problem(*sizes):
    """Weights, batches, and each batch's gradient."""
    weights, batches = torch.randn(3, 2), [torch.randn(size, 3) for size in sizes]
    parts = [batch.double().T @ torch.cos(batch.double() @ weights.double()) for batch in batches]
    return weights, batches, torch.stack(parts)


@weight(4)
def test_sums_gradients(answer):
    """Leaves the sum of the batches' gradients in `.grad`"""
    weights, batches, parts = problem(4, 5, 1)
    with likely("A fresh leaf's `.grad` is `None`, not zeros.", when="NoneType"):
        got = answer.probe(accumulate, weights, batches)["grad"]
    assert got is not None, "`weights.grad` is `None`: it was never filled, or cleared at the end."
    assert_close(
        got,
        parts.sum(0),
        "Each batch should count exactly once, at the same weights.",
        what="`weights.grad`",
        lookalikes={
            "Only the last batch counts: the others were cleared or never added.": parts[-1],
            "This is the mean of the gradients, not their sum.": parts.mean(0),
        },
    )


@weight(2)
@builds_on(test_sums_gradients)
def test_starts_afresh(answer):
    """Discards an old gradient"""
    weights, batches, (part,) = problem(4)
    old = torch.randn_like(weights)
    assert_close(
        answer.probe(accumulate, weights, batches, old)["grad"],
        part,
        "With one batch, the result should be just that batch's gradient.",
        what="`weights.grad`",
        lookalikes={"The old gradient is still in there: `backward()` adds to it.": part + old},
    )


@side_promise
def test_arguments_unchanged(answer):
    """Leaves the weights and the batches unchanged"""
    weights, batches, _ = problem(2, 2)
    after = answer.probe(accumulate, weights, batches, torch.ones_like(weights))
    assert is_same(after["weights"], weights), "The weights changed, but no step was asked for."
    assert len(after["batches"]) == 2 and all(map(is_same, after["batches"], batches)), (
        "The list of batches changed. Were they taken out of it as they were used?"
    )


def pair_loss(weights, batch):
    scale, centre = batch
    loss = scale * (weights - centre).square().mean()
    return loss - loss.detach() if centre == 0 else loss  # a loss of 0 that still has a slope


def accumulate_pairs(accumulate_gradient, weights, batches, old_gradient):
    weights.requires_grad_().grad = old_gradient
    accumulate_gradient(weights, pair_loss, batches)
    return weights.grad


@table
def special_cases():
    broken = torch.tensor([torch.nan, torch.inf])
    many = [(1.0, float(centre)) for centre in range(5, 23)]
    return {
        "A batch can be anything that `loss_fn` takes.": (torch.randn(()), [(1.0, 9.0)], None),
        "An old `nan` or `inf` survives arithmetic.": (torch.randn(2), [(1.0, 9.0)], broken),
        "A repeated batch counts each time.": (torch.randn(2), [(1.0, 9.0)] * 2, None),
        "A loss of 0 or less counts too.": (
            torch.randn(2),
            [(-3.0, 9.0), (1.0, 0.0), (1.0, 9.0)],
            None,
        ),
        FLOAT64: (torch.randn(2, dtype=torch.float64), [(0.1, 9.0), (0.3, 7.0)], None),
        TINY: (torch.randn(2), [(1e-12, 9.0), (2e-12, 7.0)], None),
        HUGE: (torch.randn(2), [(1e12, 9.0), (2e12, 7.0)], None),
        "With many batches, some are left out or cleared.": (torch.randn(2), many, None),
    }


@builds_on(test_sums_gradients, test_starts_afresh)
def test_special_batches(answer):
    """Handles any batches, losses and old gradient"""
    for cause, (weights, batches, _), got in outcomes(answer, special_cases(), accumulate_pairs):
        exact = weights.double()
        want = sum(2 * scale * (exact - centre) for scale, centre in batches) / weights.numel()
        assert_precise(got, want, weights.dtype, cause, what="`weights.grad`")
