import math

import torch

from torchgrade.grader import right, wrong


@wrong("every_pair", says="not their squares")
def root_taken(a, b):
    return (a[:, None] - b).norm(dim=-1)


@wrong("every_pair", says="transposed")
def transposed(a, b):
    return ((a - b[:, None]) ** 2).sum(-1)


@wrong("every_pair", says="before they are squared")
def summed_first(a, b):
    return (a[:, None] - b).sum(-1) ** 2


@wrong("every_pair", says="cdist")
def built_in(a, b):
    return torch.cdist(a, b) ** 2


@wrong("special_sizes", says="squeezed")
def squeezed(a, b):
    return ((a[:, None] - b) ** 2).sum(-1, keepdim=True).squeeze()


@wrong("no_loop", says="loops")
def row_by_row(a, b):
    return torch.stack([((row - b) ** 2).sum(1) for row in a])


@wrong("no_loop", says="loops")
def plain_python(a, b):
    return torch.tensor([[math.dist(p, q) ** 2 for q in b.tolist()] for p in a.tolist()])


@wrong("arguments_unchanged", says="change")
def axis_added_in_place(a, b):
    return ((a.unsqueeze_(1) - b) ** 2).sum(-1)


@right
def square_expanded(a, b):
    return (a**2).sum(1, keepdim=True) - 2 * a @ b.T + (b**2).sum(1)


@right
def loop_over_coordinates(a, b):
    return sum((a[:, d, None] - b[:, d]) ** 2 for d in range(a.shape[1]))
