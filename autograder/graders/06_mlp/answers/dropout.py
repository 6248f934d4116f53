import numpy as np
import torch
from torch.nn.functional import dropout as borrowed

from torchgrade.grader import right, wrong


def keep(x, p, shape=None):
    return torch.rand(shape or x.shape, device=x.device) >= p


@wrong("rate", says="dropout")
def the_built_in_renamed(x, p, training):
    return borrowed(x, p, training)


@wrong("rate", says="not of keeping")
def keeps_a_share_p(x, p, training):
    return x * ~keep(x, p) / (1 - p) if training else x


@wrong("rate", says="probability p")
def normal_draws(x, p, training):
    return x * (torch.randn_like(x) > p) / (1 - p) if training else x


@wrong("scale", says="not rescaled")
def never_scaled(x, p, training):
    return x * keep(x, p) if training else x


@wrong("not_training", says="scaled outside training")
def scaled_afterwards(x, p, training):
    return x * keep(x, p) if training else x * (1 - p)


@wrong("scale", says="divided by p")
def divided_by_p(x, p, training):
    return x * keep(x, p) / p if training else x


@wrong("scale", says="this call's mask")
def scaled_by_the_mask(x, p, training):
    mask = keep(x, p)
    return x * mask / mask.float().mean() if training else x


@wrong("scale", says="over 1 - p")
def epsilon_in_the_scale(x, p, training):
    return x * keep(x, p) / (1 - p + 1e-5) if training else x


@wrong("independent", says="shared along an axis")
def one_mask_for_the_batch(x, p, training):
    return x * keep(x, p, x.shape[-1:]) / (1 - p) if training else x


@wrong("independent", says="shared along an axis")
def whole_channels(x, p, training):
    return x * keep(x, p, x.shape[:2] + (1,) * (x.ndim - 2)) / (1 - p) if training else x


@wrong("afresh", says="seed")
def seeded(x, p, training):
    torch.manual_seed(0)
    return x * keep(x, p) / (1 - p) if training else x


@wrong("afresh", says="fixed number")
def exact_share(x, p, training):
    mask = torch.randperm(x.numel(), device=x.device).view(x.shape) >= round(p * x.numel())
    return x * mask / (1 - p) if training else x


@wrong("not_training", says="nothing is dropped")
def ignores_the_mode(x, p, training):
    return x * keep(x, p) / (1 - p)


@wrong("gradients", says="graph is cut")
def detached_outside_training(x, p, training):
    return x * keep(x, p) / (1 - p) if training else x.detach().clone()


@wrong("gradients", says="same mask")
def masked_behind_autograd(x, p, training):
    if not training:
        return x
    output = x / (1 - p)
    output.data *= keep(x, p)
    return output


@wrong("good_manners", says="in place")
def in_place(x, p, training):
    return x.mul_(keep(x, p)).div_(1 - p) if training else x


@wrong("unusual_inputs", says="no_grad")
def off_under_no_grad(x, p, training):
    return x * keep(x, p) / (1 - p) if training and torch.is_grad_enabled() else x


@wrong("gradients", says="0 that survives")
def mask_from_zeros(x, p, training):
    return torch.where(x * keep(x, p) != 0, x / (1 - p), 0) if training else x


@wrong("independent", says="repeats")
def draws_reused(x, p, training):
    mask = keep(x, p, (2**16,))[torch.arange(x.numel()) % 2**16].view(x.shape)
    return x * mask / (1 - p) if training else x


@right
def mask_on_the_cpu(x, p, training):
    return x * (torch.rand(*x.shape) >= p).float() / (1 - p) if training else x


@right
def bernoulli(x, p, training):
    if not training or p == 0:
        return x.clone()
    return x * torch.empty_like(x).bernoulli_(1 - p).div_(1 - p)


@right
def masked_fill(x, p, training):
    p = p * training
    return (x / (1 - p)).masked_fill(torch.rand_like(x) < p, 0)


@right
def numpy_draws(x, p, training):
    mask = torch.from_numpy(np.random.random(x.shape) >= p).to(x.device)
    return torch.where(mask, x * (1 / (1 - p)), 0) if training else x


@wrong("scale", says="over 1 - p")
def divisor_kept_from_zero(x, p, training):
    return x * (torch.rand(x.shape) >= p) / max(1 - p, 1e-3) if training else x
