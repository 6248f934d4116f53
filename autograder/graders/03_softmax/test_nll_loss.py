import torch
import torch.nn.functional as F

from torchgrade.grader import (
    assert_close,
    assert_gradients,
    assert_tensor,
    forbid,
    likely,
    on_cpu,
    once,
    side_promise,
    weight,
)

from ..blame import builds_on
from .probes import CHANGED, call_each, call_on_copies

pytestmark = [on_cpu, forbid("nll_loss", "cross_entropy")]

ONE_ENTRY = "Each row contributes one entry: the one in its target's column."


def stand_in(log_probs, targets):
    return F.nll_loss(log_probs, targets)


@once
def batch(rows=7, classes=4):
    """Classes occur unequally often, which tells a mean over rows from one over classes."""
    targets = torch.arange(rows) % classes
    return torch.randn(rows, classes).log_softmax(-1), targets[torch.randperm(rows)]


def ordinary_call(answer):
    with likely(ONE_ENTRY, when="index"):
        return answer.shared(call_on_copies, batch())


@weight(4)
def test_mean_loss(answer):
    """Gives the mean of minus each target's log-probability, as a 0-d tensor"""
    log_probs, targets = batch()
    got, _ = ordinary_call(answer)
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


@weight(2)
@builds_on(test_mean_loss)
def test_any_batch(answer):
    """Takes any batch shape and any finite numbers as they are"""
    any_shape = "The code assumes something about the batch's shape or the classes that occur."
    as_given = "The numbers are changed before they are picked: by a clip, exp, abs or softmax."
    cases = {
        "a single row": (any_shape, torch.randn(1, 5).log_softmax(-1), torch.tensor([2])),
        "two classes": (any_shape, *batch(40, 2)),
        "a square batch": (any_shape, batch(3, 3)[0], torch.tensor([1, 0, 0])),
        "very unlikely targets": (as_given, -1e5 * (1 + torch.rand(3, 6)), torch.tensor([5, 0, 3])),
        "positive entries": (as_given, 1 + torch.rand(4, 3), torch.tensor([2, 0, 1, 2])),
    }
    with likely(any_shape):
        results = answer.probe(call_each, [case[1:] for case in cases.values()])
    for (name, (cause, log_probs, targets)), got in zip(cases.items(), results, strict=True):
        want = F.nll_loss(log_probs.double(), targets)
        assert_close(got, want, cause, what=f"the loss for {name}")


@weight(3)
@builds_on(test_mean_loss)
def test_gradients(answer):
    """Gradients flow back to the log-probabilities"""
    cause = "The loss is cut off from its input, or depends on more than the targets' entries."
    assert_gradients(answer, F.nll_loss, *batch(), cause=cause)


@side_promise
def test_inputs_unchanged(answer):
    """Leaves its inputs as they were"""
    assert ordinary_call(answer)[1], CHANGED
