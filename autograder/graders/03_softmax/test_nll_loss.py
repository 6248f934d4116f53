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

from .probes import CHANGED, call_each, call_on_copies

pytestmark = [on_cpu, forbid("nll_loss", "cross_entropy")]

ONE_ENTRY = "Each row contributes one entry: the one in its target's column."
ANY_SHAPE = "The code assumes something about the batch's shape or the classes that occur."
AS_GIVEN = "The numbers are changed before they are picked: by a clip, exp, abs or softmax."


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


@once
def special_cases():
    """By name: the arguments, the loss, and the likely cause of a failure."""
    cases = {
        "a single row": (torch.randn(1, 5).log_softmax(-1), torch.tensor([2]), ANY_SHAPE),
        "two classes": (*batch(40, 2), ANY_SHAPE),
        "a square batch": (batch(3, 3)[0], torch.tensor([1, 0, 0]), ANY_SHAPE),
        "very unlikely targets": (-1e5 * (1 + torch.rand(3, 6)), torch.tensor([5, 0, 3]), AS_GIVEN),
        "positive entries": (1 + torch.rand(4, 3), torch.tensor([2, 0, 1, 2]), AS_GIVEN),
    }
    return {name: ((x, y), F.nll_loss(x.double(), y), why) for name, (x, y, why) in cases.items()}


@weight(2)
@builds_on(test_mean_loss)
def test_any_batch(answer):
    """Takes any batch shape and any finite numbers as they are"""
    with likely(ANY_SHAPE):
        results = answer.probe(call_each, [args for args, _, _ in special_cases().values()])
    for (name, (_, want, cause)), got in zip(special_cases().items(), results, strict=True):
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
