import torch
from torch import nn

from torchgrade.grader import right, wrong


def plain_losses(probs, targets):
    return -(targets * probs.log() + (1 - targets) * (1 - probs).log())


@wrong("certain_predictions", says="guard is missing")
def unguarded(probs, targets):
    return plain_losses(probs, targets).mean()


@wrong("certain_predictions", says="too small")
def guard_rounds_away(probs, targets):
    return plain_losses(probs.clamp(1e-12, 1 - 1e-12), targets).mean()


@wrong("certain_predictions", says="too large")
def guard_too_large(probs, targets):
    return plain_losses(probs.clamp(1e-4, 1 - 1e-4), targets).mean()


@wrong("certain_predictions", says="hides the cost")
def infinities_zeroed(probs, targets):
    return plain_losses(probs, targets).nan_to_num(0, 0, 0).mean()


@wrong("formula", says="sum over the points")
def summed(probs, targets):
    return plain_losses(probs.clamp(1e-7, 1 - 1e-7), targets).sum()


@wrong("formula", says="sign")
def sign_dropped(probs, targets):
    return -plain_losses(probs.clamp(1e-7, 1 - 1e-7), targets).mean()


@wrong("formula", says="label 0")
def one_term(probs, targets):
    return -(targets * probs.clamp(min=1e-7).log()).mean()


@wrong("formula", says="term by term")
def every_pair(probs, targets):
    return plain_losses(probs.clamp(1e-7, 1 - 1e-7)[:, None], targets).mean()


@wrong("gradient", says="cut off")
def looks_differentiable(probs, targets):
    return plain_losses(probs.clamp(1e-7, 1 - 1e-7), targets).mean().detach().requires_grad_()


@wrong("arguments_unchanged", says="change")
def clamped_in_place(probs, targets):
    return plain_losses(probs.clamp_(1e-7, 1 - 1e-7), targets).mean()


@wrong("formula", says="cross_entropy")
def built_in(probs, targets):
    return nn.BCELoss()(probs, targets)


@right
def guard_added(probs, targets):
    return -torch.mean(targets * (probs + 1e-6).log() + (1 - targets) * (1 - probs + 1e-6).log())


@right
def right_label_chosen(probs, targets):
    return -torch.where(targets == 1, probs, 1 - probs).clamp(min=1e-30).log().mean()


@right
def logarithms_clamped(probs, targets):
    ones, zeros = probs.log().clamp(min=-100), torch.log1p(-probs).clamp(min=-100)
    return -(targets @ ones + (1 - targets) @ zeros) / len(probs)


@right
def float64_inside(probs, targets):
    return plain_losses(probs.double().clamp(1e-12, 1 - 1e-12), targets).mean().float()
