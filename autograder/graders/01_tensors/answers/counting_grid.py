import torch

from torchgrade.grader import right, wrong


@wrong("dtype", says="int64")
def integers(rows, cols):
    return torch.arange(rows * cols).reshape(rows, cols)


@wrong("counts_along_rows", says="starts at 1")
def from_one(rows, cols):
    return torch.arange(1.0, rows * cols + 1).reshape(rows, cols)


@wrong("counts_along_rows", says="down the columns")
def column_order(rows, cols):
    return torch.arange(rows * cols).float().reshape(cols, rows).T


@wrong("counts_along_rows", says="swapped")
def sizes_swapped(rows, cols):
    return torch.arange(rows * cols).float().reshape(cols, rows)


@wrong("large_and_new", says="narrower dtype")
def counts_in_half(rows, cols):
    return torch.arange(rows * cols).half().reshape(rows, cols).float()


@right
def by_broadcasting(rows, cols):
    return cols * torch.arange(rows)[:, None] + torch.arange(float(cols))


@right
def nested_lists(rows, cols):
    return torch.Tensor([[i * cols + j for j in range(cols)] for i in range(rows)])
