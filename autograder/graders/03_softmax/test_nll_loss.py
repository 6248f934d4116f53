import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_close,
    assert_gradients,
    assert_tensor,
    builds_on,
    forbid,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

from .probes import ORDINARY, assert_unchanged, by_columns, result_for

pytestmark = [on_cpu, forbid("nll_loss", "cross_entropy")]

ONE_ENTRY = "Each row contributes one entry: the one in its target's column."
ANY_SHAPE = "The code assumes something about the batch's shape or the classes that occur."
AS_GIVEN = "The numbers are changed before they are picked: by a clip, exp, abs or softmax."
ZEROS = "A log-probability of exactly 0 is an entry like any other, and its row counts."
TINY = "An epsilon or a rounding swamps a small loss."
LAYOUT = "The code assumes a contiguous input, as `view` does."


def stand_in(log_probs, targets):
    return F.nll_loss(log_probs, targets)


@once
def batch(rows=7, classes=4):
    """Classes occur unequally often, which tells a mean over rows from one over classes."""
    targets = torch.arange(rows) % classes
    return torch.randn(rows, classes).log_softmax(-1), targets[torch.randperm(rows)]


@weight(4)
def test_mean_loss(answer):
    """Gives the mean of minus each target's log-probability, as a 0-d tensor"""
    log_probs, targets = batch()
    with likely(ONE_ENTRY, when="index"):
        got = result_for(answer, cases(), ORDINARY)
    want = F.nll_loss(log_probs.double(), targets)
    lookalikes = {
        "The sign is flipped: a better prediction must give a smaller loss.": lambda: -want,
        "The mean has kept an axis of length 1.": lambda: want[None],
        "This is the sum over the rows, not their mean.": lambda: want * 7,
        "The mean is divided by the number of rows a second time.": lambda: want / 7,
        "The mean runs over all N x C entries, not over the N rows.": lambda: want / 4,
        "Whole columns are selected, which gives N x N entries and not N.": lambda: (
            -log_probs[:, targets].mean()
        ),
        "This scores each row's most likely class, not its target.": lambda: (
            -log_probs.amax(-1).mean()
        ),
        "These are the losses of the rows, not yet averaged.": lambda: F.nll_loss(
            log_probs, targets, reduction="none"
        ),
    }
    assert_tensor(got, "A plain number cannot be differentiated.")
    assert_close(got, want, ONE_ENTRY, lookalikes=lookalikes)


@once
def special_cases():
    """By name: the arguments, the loss, and the likely cause of a failure."""
    log_probs, targets = batch()
    with_zeros = log_probs.scatter(1, targets[:3, None], 0.0)
    table = {
        "very unlikely targets": (1e30 * log_probs, targets, AS_GIVEN),
        "positive entries": (1 + torch.rand(4, 3), torch.tensor([2, 0, 1, 2]), AS_GIVEN),
        "entries of exactly 0": (with_zeros, targets, ZEROS),
        "nearly certain targets": (1e-3 * log_probs, targets, TINY),
        "a single row": (torch.randn(1, 5).log_softmax(-1), torch.tensor([2]), ANY_SHAPE),
        "a single class": (-torch.rand(3, 1), torch.tensor([0, 0, 0]), ANY_SHAPE),
        "many rows": (*batch(1030, 2), ANY_SHAPE),
        "many classes": (batch(3, 300)[0], torch.tensor([299, 255, 100]), ANY_SHAPE),
        "a square batch": (batch(3, 3)[0], torch.tensor([1, 0, 0]), ANY_SHAPE),
        "a transposed input": (by_columns(log_probs), targets, LAYOUT),
    }
    return {name: ((x, y), F.nll_loss(x.double(), y), why) for name, (x, y, why) in table.items()}


@once
def cases():
    return {ORDINARY: batch()} | {name: args for name, (args, _, _) in special_cases().items()}


@weight(2)
@builds_on(test_mean_loss)
def test_any_batch(answer):
    """Takes any batch shape and any finite numbers as they are"""
    for name, (_, want, cause) in special_cases().items():
        with likely(cause):
            got = result_for(answer, cases(), name)
        assert_close(got, want, cause, what=f"the loss for {name}", atol=2e-7)


@weight(3)
@builds_on(test_mean_loss)
def test_gradients(answer):
    """Gradients flow back to the log-probabilities"""
    cause = "The loss is cut off from its input, or depends on more than the targets' entries."
    assert_gradients(answer, F.nll_loss, *batch(), cause=cause)


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert_unchanged(answer, cases())
