"""Stacks of linear layers: as functions of their parameters, and from torch's layers."""

from functools import partial
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import nn

from ..architecture import Design

TAGGER_SIZES = [20, 200, 200, 50, 50, 2]
TAGGER_RATES = [0.0, 0.2, 0.0, 0.1]

OTHER_ACTIVATIONS = (torch.tanh, torch.sigmoid, F.leaky_relu, F.gelu, F.elu, F.silu, F.relu6)
SQUASHES = (torch.sigmoid, partial(torch.softmax, dim=-1), partial(torch.log_softmax, dim=-1))


def layers(sizes, rates):
    stack = nn.Sequential(nn.Linear(*sizes[:2]))
    for pair, rate in zip(pairwise(sizes[1:]), rates, strict=True):
        stack.extend([nn.ReLU(), *([nn.Dropout(rate)] if rate else []), nn.Linear(*pair)])
    return stack


def forward(x, parameters, *, activation=torch.relu, without=(), before=None, after=None):
    *hidden, last = zip(parameters[::2], parameters[1::2], strict=True)
    x = before(x) if before else x
    for index, layer in enumerate(hidden):
        x = F.linear(x, *layer)
        x = x if index in without else activation(x)
    x = F.linear(x, *last)
    return after(x) if after else x


def design(sizes, *args, **kwargs):
    """The network with these widths, which the answer should build from `args` and `kwargs`."""
    hidden = range(len(sizes) - 2)
    on_the_input = "A ReLU cuts off the negative inputs."
    mistakes = [
        ("A ReLU cuts off the negative scores.", {"after": torch.relu}),
        (on_the_input, {"before": torch.relu}),
        ("There is no activation, so the layers add up to one linear map.", {"without": hidden}),
        *(("One hidden layer has no ReLU.", {"without": [index]}) for index in hidden),
        *(("The activation is not ReLU.", {"activation": other}) for other in OTHER_ACTIVATIONS),
        *(("The output is squashed, and no longer raw scores.", {"after": f}) for f in SQUASHES),
    ]
    return Design(
        item=(sizes[0],),
        shapes=[shape for wide, tall in pairwise(sizes) for shape in ((tall, wide), (tall,))],
        forwards=[forward],
        lookalikes=[(cause, partial(forward, **options)) for cause, options in mistakes],
        args=args,
        kwargs=kwargs,
    )
