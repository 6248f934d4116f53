import torch

from torchgrade.grader import builds_on, once, side_promise, weight

from ..stopping import (
    EXTREMES,
    NAN,
    Stamped,
    assert_restored,
    assert_verdicts,
    follow_rule,
    random_script,
)

LATER = 99


def play(stopper_class, scripts):
    """Each script's verdicts. A `min_delta` of 0 is left to the default."""
    model, verdicts = Stamped(), []
    for losses, patience, min_delta in scripts:
        stopper = stopper_class(patience, min_delta) if min_delta else stopper_class(patience)
        verdicts.append([bool(stopper.update(loss, model)) for loss in losses])
    return verdicts


def play_and_restore(stopper_class, device, losses, patience, min_delta):
    model, other = Stamped().to(device), Stamped().to(device)
    stopper, states = stopper_class(patience=patience, min_delta=min_delta), []
    for epoch, loss in enumerate(losses, start=1):
        model.stamp(epoch)
        stopper.update(loss, model)
    for target in (model, model, other):
        target.stamp(LATER)
        stopper.restore(target)
        states.append(target.read())
    return states


def restore_each(stopper_class, scripts, device):
    return [play_and_restore(stopper_class, device, *script) for script in scripts]


def states_after_updates(stopper_class, device):
    model, stopper, states = Stamped().to(device), stopper_class(2), []
    for epoch, loss in enumerate([2.0, 1.0, 3.0, 4.0], start=1):
        model.stamp(epoch)
        model.weight.grad = torch.ones_like(model.weight)
        model.train(training := epoch % 2 == 1)
        stopper.update(loss, model)
        flags = [model.training, model.weight.requires_grad, model.bias.requires_grad]
        has_gradient = model.weight.grad is not None and model.weight.grad.item() == 1
        states.append((model.read(), has_gradient and flags == [training, True, False]))
    return states


@once
def random_scripts():
    return [random_script() for _ in range(12)]


def assert_follows_rule(answer, *cases):
    """Each case is (losses, patience, min_delta, the likely cause if it goes wrong)."""
    played = answer.probe(play, [case[:3] for case in cases])
    for got, (losses, patience, min_delta, cause) in zip(played, cases, strict=True):
        situation = f"With patience={patience}, min_delta={min_delta} and losses {losses}"
        assert_verdicts(got, follow_rule(losses, patience, min_delta)[0], situation, cause)


@weight(3)
def test_patience(answer):
    """Stops after exactly `patience` misses"""
    off_by_one = "The number of misses that it waits for is off."
    assert_follows_rule(
        answer,
        ([0.9, 0.8, 0.7, 0.6], 2, 0.0, "A falling loss is progress."),
        ([0.9, 0.8, 0.7, 0.6], 2, 0.0, "It remembers what an earlier stopper saw."),
        ([0.5, 0.6, 0.7, 0.8], 3, 0.0, off_by_one),
        ([0.5, 0.4, 0.6], 1, 0.0, off_by_one),
        ([0.5, 0.6, 0.7, 0.8, 0.9], 2, 0.0, "More misses than `patience` mean stop too."),
    )


@weight(2)
@builds_on(test_patience)
def test_misses_in_a_row(answer):
    """Counts misses in a row, against the best loss so far"""
    assert_follows_rule(
        answer,
        ([0.5, 0.6, 0.4, 0.7, 0.8], 2, 0.0, "A new best should start the count again."),
        ([0.5, 0.6, 0.7, 0.4, 0.8, 0.9, 1.0], 3, 0.0, "A new best should start the count again."),
        ([0.5, 0.9, 0.8, 0.7], 3, 0.0, "Losses are compared with the last one, not the best."),
    )


@weight(2)
@builds_on(test_patience, test_misses_in_a_row)
def test_min_delta(answer):
    """Progress means beating the best by more than `min_delta`"""
    creeping = "A loss that does not beat the best should not become the best."
    assert_follows_rule(
        answer,
        ([0.5, 0.5, 0.5], 2, 0.0, "A tie is counted as progress."),
        ([0.5, 0.499999, 0.499998], 1, 0.0, "With no `min_delta`, any fall is progress."),
        ([4.0, 3.5, 3.375, 3.625], 2, 0.25, "`min_delta` is an amount that the loss must fall by."),
        ([4.0, 3.75], 1, 0.25, "A fall of exactly `min_delta` is not more than `min_delta`."),
        ([4.0, 3.8125, 3.625, 3.5], 2, 0.25, creeping),
        *[(*script, "Follow it through the table by hand.") for script in random_scripts()],
    )


@weight(2)
@builds_on(test_patience, test_misses_in_a_row)
def test_unusual_losses(answer):
    """Handles NaN, and losses of any sign and size"""
    first = "The first finite loss should always beat the best."
    assert_follows_rule(
        answer,
        ([0.5, NAN, NAN], 2, 0.0, "NaN should count as a miss."),
        ([0.5, NAN, 0.4, NAN, 0.45], 2, 0.0, "NaN is a miss like any other."),
        ([NAN, 0.5, 0.4, 0.6, 0.7], 2, 0.0, "A first loss of NaN should not become the best."),
        ([NAN, NAN], 2, 0.0, "NaN should count as a miss, even as the first loss."),
        ([1e30, 1e29, 1e30], 1, 0.0, first),
        ([0.0, 1.0, 0.5], 2, 0.0, "A loss may be zero or negative."),
        ([-1.0, -2.0, -1.5, -1.0], 2, 0.0, "A loss may be zero or negative."),
        ([-1.0, -1.25, -1.5, -9.0], 3, 2.0, "`min_delta` is an amount, whatever the loss's sign."),
        ([0.5, 0.6, NAN, 0.7], 3, 0.0, "NaN should add one to the count of misses."),
        *[(losses, patience, 0.0, cause) for losses, patience, cause in EXTREMES],
    )


@weight(4)
def test_restore(answer, device):
    """Restores the best state, buffers included"""
    scripts = [
        ([0.9, 0.5, 0.7, 0.6], 2, 0.0),
        ([0.0, 0.3], 1, 0.0),
        ([NAN, *[-float(epoch) for epoch in range(10)]], 2, 0.0),
        ([3.0, 4.0, 2.0, 2.0, 1.875, NAN], 5, 0.25),
    ]
    for script, states in zip(scripts, answer.probe(restore_each, scripts, device), strict=True):
        first, second, elsewhere = states
        assert_restored(first, follow_rule(*script)[1], LATER)
        assert second == first, "After one restore and more training, a second restore failed."
        assert elsewhere == first, "The state is not loaded into the model passed to `restore`."


@side_promise
def test_update_leaves_the_model(answer, device):
    """`update` does not change the model"""
    for epoch, (state, as_set) in enumerate(answer.probe(states_after_updates, device), start=1):
        assert set(state.values()) == {epoch} and as_set, "A call of `update` changed the model."
