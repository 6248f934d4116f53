import numpy as np
import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


@wrong("rows_far_apart", says="each row needs its own maximum")
def global_maximum(x):
    shifted = x - x.max()
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("rows_far_apart", says="each row needs its own maximum")
def global_maximum_in_float64(x):
    shifted = x.double() - x.max()
    return (shifted - shifted.exp().sum(-1, keepdim=True).log()).to(x.dtype)


@wrong("rows_far_apart", says="each row needs its own maximum")
def one_maximum_for_each_matrix(x):
    shifted = x - x.amax(tuple(range(min(1, x.ndim - 1), x.ndim)), keepdim=True)
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("rows_far_apart", says="overflowed")
def no_shift(x):
    return x - x.exp().sum(-1, keepdim=True).log()


@wrong("rows_far_apart", says="0 for the whole row")
def shifts_only_large_scores(x):
    shifted = x - x.amax(-1, keepdim=True) if x.max() > 50 else x
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("wide_spread", says="overflowed")
def shift_by_the_mean(x):
    shifted = x - x.mean(-1, keepdim=True)
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("wide_spread", says="rounded to 0")
def log_of_softmax(x):
    exps = (x - x.amax(-1, keepdim=True)).exp()
    return (exps / exps.sum(-1, keepdim=True)).log()


@wrong("wide_spread", says="epsilon")
def epsilon_in_the_logarithm(x):
    exps = (x - x.amax(-1, keepdim=True)).exp()
    return (exps / exps.sum(-1, keepdim=True) + 1e-12).log()


@wrong("dtype", says="epsilon")
def epsilon_in_the_sum(x):
    shifted = x - x.amax(-1, keepdim=True)
    return shifted - (shifted.exp().sum(-1, keepdim=True) + 1e-8).log()


@wrong("wide_spread", says="clip")
def clipped(x):
    shifted = (x - x.amax(-1, keepdim=True)).clamp(min=-1e4)
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("ordinary_rows", says="down the batch")
def batch_axis(x):
    shifted = x - x.amax(0, keepdim=True)
    return shifted - shifted.exp().sum(0, keepdim=True).log()


@wrong("any_rank", says="last axis")
def second_axis(x):
    shifted = x - x.amax(1, keepdim=True)
    return shifted - shifted.exp().sum(1, keepdim=True).log()


@wrong("any_rank", says="last axis")
def matrices_only(x):
    shifted = x - x.amax(1)[:, None]
    return shifted - shifted.exp().sum(1).log()[:, None]


@wrong("any_rank", says="last axis")
def squeezed(x):
    shifted = x - x.amax(-1, keepdim=True)
    return (shifted - shifted.exp().sum(-1, keepdim=True).log()).squeeze()


@wrong("ordinary_rows", says="whole tensor")
def one_sum(x):
    shifted = x - x.max()
    return shifted - shifted.exp().sum().log()


@wrong("ordinary_rows", says="whole tensor")
def own_maximum_but_one_sum(x):
    shifted = x - x.amax(-1, keepdim=True)
    return shifted - shifted.exp().sum().log()


@wrong("ordinary_rows", says="lost its axis")
def no_keepdim(x):
    shifted = x - x.amax(-1)
    return shifted - shifted.exp().sum(-1).log()


@wrong("ordinary_rows", says="probabilities, not their logarithms")
def probabilities(x):
    exps = (x - x.amax(-1, keepdim=True)).exp()
    return exps / exps.sum(-1, keepdim=True)


@wrong("ordinary_rows", says="one term")
def shift_in_the_sum_only(x):
    return x - (x - x.amax(-1, keepdim=True)).exp().sum(-1, keepdim=True).log()


@wrong("ordinary_rows", says="not inside the sum")
def shift_outside_the_sum_only(x):
    return x - x.amax(-1, keepdim=True) - x.exp().sum(-1, keepdim=True).log()


@wrong("input_unchanged", says="in place")
def shifts_in_place(x):
    x -= x.detach().amax(-1, keepdim=True)
    return x - x.exp().sum(-1, keepdim=True).log()


@wrong("gradients", says="cut off")
def detached_sum(x):
    shifted = x - x.amax(-1, keepdim=True).detach()
    return shifted - shifted.exp().sum(-1, keepdim=True).log().detach()


@wrong("dtype", says="conversion")
def stays_in_float64(x):
    shifted = x.double() - x.amax(-1, keepdim=True)
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("dtype", says="narrower dtype")
def float32_inside(x):
    shifted = (x - x.amax(-1, keepdim=True)).float()
    return (shifted - shifted.exp().sum(-1, keepdim=True).log()).to(x.dtype)


@wrong("device", says="starts on the CPU")
def result_made_on_the_cpu(x):
    shifted = x - x.amax(-1, keepdim=True)
    result = torch.zeros(x.shape, dtype=x.dtype)
    return result + shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("ordinary_rows", says="softmax")
def built_in_under_an_alias(x):
    normalise = getattr(F, "log_" + "softmax")
    return normalise(x, dim=-1)


@wrong("ordinary_rows", says="logsumexp")
def built_in_logsumexp(x):
    return x - x.logsumexp(-1, keepdim=True)


@wrong("ordinary_rows", says="left torch")
def numpy_result(x):
    shifted = (x - x.amax(-1, keepdim=True)).detach().cpu().numpy()
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


@wrong("any_rank", says="contiguous")
def viewed_as_rows(x):
    rows = x.view(-1, x.shape[-1])
    shifted = rows - rows.amax(1, keepdim=True)
    return (shifted - shifted.exp().sum(1, keepdim=True).log()).view(x.shape)


@wrong("rows_far_apart", says="far from 0")
def shifts_only_beyond_88(x):
    top = x.amax(-1, keepdim=True)
    shifted = x - top * (top.abs() > 88)
    return shifted - shifted.exp().sum(-1, keepdim=True).log()


@wrong("input_unchanged", says="in place")
def in_place_on_float64(x):
    shifted = x.double()
    shifted -= shifted.detach().amax(-1, keepdim=True)
    return (shifted - shifted.exp().sum(-1, keepdim=True).log()).to(x.dtype)


@right
def values_and_none_indexing(x):
    # Not F.log_softmax(x, -1): a comment may say what it likes.
    shifted = x - x.max(-1).values[..., None]
    return shifted - torch.log(torch.exp(shifted).sum(-1))[..., None]


@right
def detached_maximum_added_back(x):
    top = x.detach().amax(-1, keepdim=True)
    return x - (top + (x - top).exp().sum(-1, keepdim=True).log())


@right
def float64_inside(x):
    shifted = x.double() - x.amax(-1, keepdim=True)
    return (shifted - shifted.exp().sum(-1, keepdim=True).log()).to(x.dtype)


@right
def loop_over_rows(x):
    rows = []
    for row in x.reshape(-1, x.shape[-1]):
        shifted = row - row.max().item()
        rows.append(shifted - shifted.exp().sum().log())
    return torch.stack(rows).reshape(x.shape)


@right
def log1p_of_the_others(x):
    ordered = x.sort(-1, descending=True).values
    top, others = ordered[..., :1], ordered[..., 1:]
    return x - top - (others - top).exp().sum(-1, keepdim=True).log1p()


@wrong("gradients", says="cut off")
def shortcut_for_one_class(x):
    if x.shape[-1] == 1:
        return torch.zeros_like(x)
    x = x - x.amax(-1, keepdim=True)
    return x - x.exp().sum(-1, keepdim=True).log()


@right
def from_pairwise_differences(x):
    gaps = x.unsqueeze(-2) - x.unsqueeze(-1)
    top = gaps.amax(-1).detach()
    return -top - (gaps - top.unsqueeze(-1)).exp().sum(-1).log()
