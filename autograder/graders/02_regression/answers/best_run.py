import math

import numpy as np
import torch

from torchgrade.grader import right, wrong


def finished(histories):
    return [name for name in histories if math.isfinite(histories[name][-1])]


@wrong("diverged_runs", says="comparison with `nan`")
def plain_minimum(histories):
    return min(histories, key=lambda name: histories[name][-1])


@wrong("diverged_runs", says="comparison with `nan`")
def compared_with_nan(histories):
    names = [name for name in histories if histories[name][-1] != math.nan]
    return min(names, key=lambda name: histories[name][-1])


@wrong("lowest_last_loss", says="last loss counts")
def lowest_at_any_time(histories):
    return min(finished(histories), key=lambda name: min(histories[name]))


@wrong("lowest_last_loss", says="last loss counts")
def lists_compared(histories):
    return min(finished(histories), key=histories.get)


@wrong("argument_unchanged", says="removed")
def last_losses_popped(histories):
    return min(finished(histories), key=lambda name: histories[name].pop())


@wrong("special_losses", says="close")
def float32_argmin(histories):
    last = torch.tensor([v[-1] for v in histories.values()])
    return list(histories)[int(last.masked_fill(~last.isfinite(), math.inf).argmin())]


@right
def running_best(histories):
    best, lowest = None, math.inf
    for name, losses in histories.items():
        if losses[-1] < lowest:
            best, lowest = name, losses[-1]
    return best


@right
def through_numpy(histories):
    return np.array(list(histories))[np.nanargmin([losses[-1] for losses in histories.values()])]
