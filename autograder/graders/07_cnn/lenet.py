"""The lab's network: as a function of its parameters, and from torch's layers."""

from functools import partial
from itertools import permutations

import torch
import torch.nn.functional as F
from torch import nn

from ..architecture import Design

SHAPES = [(20, 1, 5, 5), (20,), (50, 20, 5, 5), (50,), (500, 800), (500,), (10, 500), (10,)]


def layers():
    return nn.Sequential(
        *(nn.Conv2d(1, 20, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(20, 50, 5), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(800, 500), nn.ReLU(), nn.Linear(500, 10), nn.LogSoftmax(1)),
    )


def forward(
    x,
    parameters,
    *,
    flatten_order=(1, 2, 3),
    relus=(True, True, True),
    activation=torch.relu,
    pool=F.max_pool2d,
    finish=lambda scores: scores.log_softmax(1),
):
    w1, b1, w2, b2, w3, b3, w4, b4 = parameters
    first, second, third = (activation if present else nn.Identity() for present in relus)
    x = pool(first(F.conv2d(x, w1, b1)), 2)
    x = pool(second(F.conv2d(x, w2, b2)), 2)
    x = third(F.linear(x.permute(0, *flatten_order).flatten(1), w3, b3))
    return finish(F.linear(x, w4, b4))


MISTAKES = [
    ("The output is raw scores.", {"finish": lambda scores: scores}),
    ("The output is probabilities, not their logarithms.", {"finish": lambda s: s.softmax(1)}),
    ("The log-softmax runs over the batch axis.", {"finish": lambda s: s.log_softmax(0)}),
    ("A ReLU cuts off the negative scores.", {"finish": lambda s: s.relu().log_softmax(1)}),
    ("The softmax is applied twice.", {"finish": lambda s: s.softmax(1).log_softmax(1)}),
    ("The pooling averages.", {"pool": F.avg_pool2d}),
    ("The activation is not ReLU.", {"activation": torch.tanh}),
    ("The activation is not ReLU.", {"activation": torch.sigmoid}),
    ("A ReLU is missing.", {"relus": (True, True, False)}),
    ("A ReLU is missing.", {"relus": (True, False, True)}),
    ("A ReLU is missing.", {"relus": (False, True, True)}),
    ("A ReLU is missing.", {"relus": (False, False, True)}),
    ("A ReLU is missing.", {"relus": (False, False, False)}),
]

LENET = Design(
    item=(1, 28, 28),
    shapes=SHAPES,
    # Flattening in another order only renumbers the next layer's inputs.
    forwards=[partial(forward, flatten_order=order) for order in permutations((1, 2, 3))],
    lookalikes=[
        *((cause, partial(forward, **options)) for cause, options in MISTAKES),
        ("A ReLU cuts off the negative pixels.", lambda x, weights: forward(x.relu(), weights)),
    ],
)
