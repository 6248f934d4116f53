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


def of_targets(log_probs, targets):
    return log_probs.detach().gather(1, targets[:, None]).flatten()


def errors_by(key, log_probs, targets):
    wrong = (log_probs.argmax(1) != targets).nonzero().flatten()
    return wrong[key[wrong].argsort()]


def assert_ranks(answer, cause, *cases):
    with likely(cause):
        results = answer.each(cases)
    for got, case in zip(results, cases, strict=True):
        assert_ranking(got, *case, cause)


def assert_ranking(got, log_probs, targets, k, cause):
    truth = of_targets(log_probs, targets)
    want = errors_by(truth, log_probs, targets)
    lookalikes = {
        "These are the mildest errors.": lambda: want.flip(0)[:k],
        "The order is reversed.": lambda: want[:k].flip(0),
        "Samples that were classified correctly are included.": lambda: truth.argsort()[:k],
        "The ranking goes by the predicted class, not the true one.": (
            lambda: errors_by(-log_probs.amax(1), log_probs, targets)[:k]
        ),
        "These are positions among the errors, not rows of `log_probs`.": (
            lambda: truth[want.sort().values].argsort()[:k]
        ),
    }
    assert_close(got, want[:k], cause, lookalikes=lookalikes, rtol=0)


@weight(3)
def test_ranking(answer):
    """Finds the k worst errors, the worst first"""
    cause = "An error is worse the less probability the true class got."
    assert_ranks(answer, cause, (*draw(60, 5), 20))


@weight(2)
@builds_on(test_ranking)
def test_only_errors(answer):
    """Lists only errors, even if there are fewer than k"""
    cause = "There may be fewer than k errors, or none, and an unsure right answer is no error."
    # Row 1 is right, though its true class has less probability than that of row 3.
    probabilities = [[0.1, 0.1, 0.8], [0.3, 0.36, 0.34], [0.1, 0.2, 0.7], [0.45, 0.54, 0.01]]
    log_probs = torch.tensor(probabilities).log()
    two_errors, one_error = torch.tensor([2, 1, 1, 0]), torch.tensor([2, 1, 1, 1])
    cases = [*((two_errors, k) for k in (0, 1, 2, 9)), (one_error, 3), (log_probs.argmax(1), 2)]
    assert_ranks(answer, cause, *((log_probs, *case) for case in cases))


@builds_on(test_ranking, test_only_errors)
def test_unusual_inputs(answer):
    """Ranks hopeless errors and near misses, in batches of any size"""

    def behind_by(*gaps):
        scores = torch.tensor([[0.0, -gap] for gap in gaps])
        return scores.log_softmax(1), torch.ones(len(gaps), dtype=torch.int64), len(gaps)

    log_probs, targets = draw(400, 4)
    cases = {
        "Very low log-probabilities differ, though their probabilities are all 0.": (
            behind_by(300, 2e12, 200, 400, 3e12, 1e12, -5)
        ),
        "A near miss is an error, and close values are no tie.": behind_by(2e-5, -1e-5, 3e-5, 1e-5),
        "A batch may be a single row.": behind_by(2),
        "`k` and the row numbers may be large.": (log_probs.requires_grad_(), targets, 300),
    }
    with likely("A batch may be a single row, or come straight from a model with its graph."):
        results = answer.each(cases.values())
    for got, (cause, (log_probs, targets, k)) in zip(results, cases.items(), strict=True):
        want = errors_by(of_targets(log_probs, targets), log_probs, targets)
        assert_close(got, want[:k], cause, rtol=0)


@side_promise
def test_good_manners(answer):
    """Gives int64 indices, and leaves its arguments alone"""
    log_probs, targets = draw(12, 3)
    for got in answer.each((log_probs, labels, 4) for labels in (targets, log_probs.argmax(1))):
        assert_tensor(got, "Indices are int64.", dtype=torch.int64)
    assert_arguments_unchanged(answer, log_probs, targets, 4)
