import math

import torch

from torchgrade.grader import right, wrong


def inverse(rate):
    return (1 / rate).item()


@wrong("between_points", says="rate itself")
def not_inverted(fpr, tpr, efficiency):
    return fpr[tpr >= efficiency][0].item()


@wrong("between_points", says="nearest")
def nearest_point(fpr, tpr, efficiency):
    return inverse(fpr[(tpr - efficiency).abs().argmin()])


@wrong("on_a_point", says="exactly is enough")
def strictly_above(fpr, tpr, efficiency):
    return inverse(fpr[tpr > efficiency][0])


@wrong("no_background", says="case of its own")
def divides_by_zero(fpr, tpr, efficiency):
    return 1 / fpr[tpr >= efficiency][0].item()


@wrong("no_background", says="case of its own")
def epsilon(fpr, tpr, efficiency):
    return inverse(fpr[tpr >= efficiency][0] + 1e-9)


@wrong("plain_number", says="tensor")
def a_tensor(fpr, tpr, efficiency):
    return 1 / fpr[tpr >= efficiency][0]


@wrong("fine_differences", says="just below")
def tolerant_cut(fpr, tpr, efficiency):
    return inverse(fpr[tpr >= efficiency - 1e-3][0])


@right
def binary_search(fpr, tpr, efficiency):
    return inverse(fpr[torch.searchsorted(tpr, efficiency)])


@right
def python_loop(fpr, tpr, efficiency):
    for false, true in zip(fpr.tolist(), tpr.tolist()):
        if true >= efficiency:
            return 1 / false if false else math.inf
