import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def losses_and_errors(log_probs, targets):
    errors = torch.where(log_probs.argmax(1) != targets)[0]
    return F.nll_loss(log_probs, targets, reduction="none"), errors


@wrong("only_errors", says="correctly are included")
def highest_losses(log_probs, targets, k):
    losses, _ = losses_and_errors(log_probs, targets)
    return losses.argsort(descending=True)[:k]


@wrong("ranking", says="mildest")
def ascending(log_probs, targets, k):
    losses, errors = losses_and_errors(log_probs, targets)
    return errors[losses[errors].argsort()][:k]


@wrong("ranking", says="positions among the errors")
def indices_of_the_subset(log_probs, targets, k):
    losses, errors = losses_and_errors(log_probs, targets)
    return losses[errors].argsort(descending=True)[:k]


@wrong("ranking", says="predicted class")
def most_confident(log_probs, targets, k):
    _, errors = losses_and_errors(log_probs, targets)
    return errors[log_probs[errors].amax(1).argsort(descending=True)][:k]


@wrong("only_errors", says="fewer than k")
def always_k(log_probs, targets, k):
    losses, errors = losses_and_errors(log_probs, targets)
    return errors[losses[errors].topk(k).indices]


@wrong("unusual_inputs", says="all 0")
def sorts_probabilities(log_probs, targets, k):
    losses, errors = losses_and_errors(log_probs, targets)
    return errors[(-losses[errors]).exp().argsort()][:k]


@right
def top_k(log_probs, targets, k):
    losses, errors = losses_and_errors(log_probs, targets)
    return errors[losses[errors].topk(min(k, len(errors))).indices]


@right
def python_sort(log_probs, targets, k):
    rows = [i for i, row in enumerate(log_probs) if row.argmax() != targets[i]]
    rows.sort(key=lambda i: -log_probs[i, targets[i]].item(), reverse=True)
    return torch.tensor(rows[:k], dtype=torch.int64)
