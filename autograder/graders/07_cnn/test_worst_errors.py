import torch

from torchgrade.grader import (
    assert_arguments_unchanged,
    assert_close,
    assert_tensor,
    builds_on,
    likely,
    on_cpu,
    side_promise,
    weight,
)

pytestmark = on_cpu


def draw(samples, classes):
    """Rows of very different confidence, so that the ways to rank errors disagree."""
    scores = torch.randn(samples, classes) * (0.2 + 3 * torch.rand(samples, 1))
    log_probs, targets = scores.log_softmax(1), torch.randint(classes, (samples,))
    truth, order = log_probs[range(samples), targets].exp().sort()
    untied = order[truth.diff(prepend=torch.zeros(1)) > 1e-5].sort().values
    return log_probs[untied], targets[untied]


def errors_by(key, log_probs, targets):
    wrong = (log_probs.argmax(1) != targets).nonzero().flatten()
    return wrong[key[wrong].argsort()]


def assert_ranks(answer, log_probs, targets, k, cause):
    truth = log_probs.gather(1, targets[:, None]).flatten()
    want = errors_by(truth, log_probs, targets)
    with likely(cause):
        got = answer(log_probs, targets, k)
    lookalikes = {
        "These are the mildest errors.": want.flip(0)[:k],
        "The order is reversed.": want[:k].flip(0),
        "Samples that were classified correctly are included.": truth.argsort()[:k],
        "The ranking goes by the predicted class, not the true one.": (
            errors_by(-log_probs.amax(1), log_probs, targets)[:k]
        ),
        "These are positions among the errors, not rows of `log_probs`.": (
            truth[want.sort().values].argsort()[:k]
        ),
    }
    assert_close(got, want[:k], cause, lookalikes=lookalikes)


@weight(3)
def test_ranking(answer):
    """Finds the k worst errors, the worst first"""
    cause = "An error is worse the less probability the true class got."
    assert_ranks(answer, *draw(60, 5), 20, cause)


@weight(2)
@builds_on(test_ranking)
def test_only_errors(answer):
    """Lists only errors, even if there are fewer than k"""
    cause = "There may be fewer than k errors, or none, and an unsure right answer is no error."
    # Row 1 is right, though its true class has less probability than that of row 3.
    probabilities = [[0.1, 0.1, 0.8], [0.3, 0.36, 0.34], [0.1, 0.2, 0.7], [0.45, 0.54, 0.01]]
    log_probs = torch.tensor(probabilities).log()
    for k in (2, 3, 9):
        assert_ranks(answer, log_probs, torch.tensor([2, 1, 1, 0]), k, cause)
    assert_ranks(answer, log_probs, torch.tensor([2, 1, 1, 1]), 3, cause)
    assert_ranks(answer, log_probs, log_probs.argmax(1), 2, cause)


@side_promise
def test_good_manners(answer):
    """Gives int64 indices, and leaves its arguments alone"""
    log_probs, targets = draw(12, 3)
    for labels in (targets, log_probs.argmax(1)):
        assert_tensor(answer(log_probs, labels, 4), "Indices are int64.", dtype=torch.int64)
    assert_arguments_unchanged(answer, log_probs, targets, 4)
