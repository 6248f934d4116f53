import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def picked(log_probs, targets):
    return log_probs.gather(1, targets[:, None])[:, 0]


@wrong("mean_loss", says="sign")
def sign_dropped(log_probs, targets):
    return picked(log_probs, targets).mean()


# The check of special cases must name this mistake too, and not blame the special cases.
@wrong("any_batch", says="sign")
def negated_twice(log_probs, targets):
    return -picked(-log_probs, targets).mean()


@wrong("mean_loss", says="sum over the rows")
def summed(log_probs, targets):
    return -picked(log_probs, targets).sum()


@wrong("mean_loss", says="a second time")
def mean_taken_twice(log_probs, targets):
    return -picked(log_probs, targets).mean() / len(targets)


@wrong("mean_loss", says="not yet averaged")
def not_reduced(log_probs, targets):
    return -picked(log_probs, targets)


@wrong("mean_loss", says="Whole columns")
def whole_columns(log_probs, targets):
    return -log_probs[:, targets].mean()


@wrong("mean_loss", says="all N x C entries")
def one_hot_mean(log_probs, targets):
    return -(F.one_hot(targets, log_probs.shape[1]) * log_probs).mean()


@wrong("mean_loss", says="most likely class")
def argmax_before_the_loss(log_probs, targets):
    return -picked(log_probs, log_probs.argmax(1)).mean()


@wrong("mean_loss", says="plain number")
def plain_float(log_probs, targets):
    return -picked(log_probs, targets).mean().item()


@wrong("mean_loss", says="kept an axis")
def one_element_vector(log_probs, targets):
    return -log_probs.gather(1, targets[:, None]).mean(0)


@wrong("any_batch", says="classes that occur")
def one_hot_without_a_class_count(log_probs, targets):
    return -(F.one_hot(targets) * log_probs).sum(1).mean()


@wrong("any_batch", says="clip")
def clipped(log_probs, targets):
    return -picked(log_probs, targets).clamp(min=-100).mean()


@wrong("any_batch", says="abs")
def absolute_value(log_probs, targets):
    return picked(log_probs, targets).abs().mean()


@wrong("any_batch", says="softmax")
def normalised_again(log_probs, targets):
    return -picked(log_probs.log_softmax(-1), targets).mean()


@wrong("gradients", says="cut off")
def wrapped_to_look_differentiable(log_probs, targets):
    return torch.tensor(-picked(log_probs, targets).mean().item(), requires_grad=True)


@wrong("inputs_unchanged", says="in place")
def negates_in_place(log_probs, targets):
    log_probs *= -1
    return picked(log_probs, targets).mean()


@wrong("mean_loss", says="nll_loss")
def built_in(log_probs, targets):
    return torch.nn.NLLLoss()(log_probs, targets)


@wrong("any_batch", says="exactly 0")
def zeros_as_a_mask(log_probs, targets):
    masked = log_probs * F.one_hot(targets, log_probs.shape[1])
    return -masked[masked != 0].mean()


@wrong("any_batch", says="contiguous")
def flat_view(log_probs, targets):
    rows, classes = log_probs.shape
    return -log_probs.view(-1)[torch.arange(rows) * classes + targets].mean()


@wrong("any_batch", says="classes that occur")
def targets_as_bytes(log_probs, targets):
    return -picked(log_probs, targets.byte().long()).mean()


@right
def gathered(log_probs, targets):
    return -picked(log_probs, targets).sum() / len(targets)


@right
def one_hot_product(log_probs, targets):
    return -(torch.eye(log_probs.shape[1])[targets] * log_probs).sum(1).mean()


@right
def diagonal(log_probs, targets):
    return -log_probs[:, targets].diagonal().mean()


@right
def python_loop(log_probs, targets):
    return -sum(row[target] for row, target in zip(log_probs, targets)) / len(targets)
