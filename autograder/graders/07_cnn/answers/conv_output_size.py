import math

import torch
from torch import nn

from torchgrade.grader import right, wrong


@wrong("plain", says="first one included")
def first_window_forgotten(size, kernel, stride=1, padding=0):
    return (size + 2 * padding - kernel) // stride


@wrong("padding", says="both sides")
def padded_on_one_side(size, kernel, stride=1, padding=0):
    return (size + padding - kernel) // stride + 1


@wrong("stride", says="whole steps")
def rounded_up(size, kernel, stride=1, padding=0):
    return math.ceil((size + 2 * padding - kernel) / stride) + 1


@wrong("stride", says="whole steps")
def rounded_to_nearest(size, kernel, stride=1, padding=0):
    return round((size + 2 * padding - kernel) / stride) + 1


@wrong("stride", says="first window")
def one_added_before_dividing(size, kernel, stride=1, padding=0):
    return (size + 2 * padding - kernel + 1) // stride


@wrong("stride", says="over the padding")
def padding_added_after_dividing(size, kernel, stride=1, padding=0):
    return (size - kernel) // stride + 2 * padding + 1


@wrong("int", says="float")
def a_float(size, kernel, stride=1, padding=0):
    return (size + 2.0 * padding - kernel) // stride + 1


@wrong("plain", says="defaults")
def pads_by_default(size, kernel, stride=1, padding=1):
    return (size + 2 * padding - kernel) // stride + 1


@right
def ceiling_of_the_places(size, kernel, stride=1, padding=0):
    return math.ceil((size + 2 * padding - kernel + 1) / stride)


@right
def asks_a_layer(size, kernel, stride=1, padding=0):
    return nn.Conv1d(1, 1, kernel, stride, padding)(torch.zeros(1, 1, size)).shape[-1]


@wrong("stride", says="just short")
def times_the_reciprocal(size, kernel, stride=1, padding=0):
    return int((size + 2 * padding - kernel) * (1 / stride)) + 1
