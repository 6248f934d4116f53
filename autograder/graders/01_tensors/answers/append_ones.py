import torch

from torchgrade.grader import right, wrong


@wrong("last_column", says="first, not last")
def ones_first(x):
    return torch.cat([x.new_ones(len(x), 1), x], 1)


@wrong("last_column", says="exactly one more column")
def as_many_ones_as_columns(x):
    return torch.cat([x, torch.ones_like(x)], 1)


@wrong("keeps_dtype", says="dtype of their own")
def default_dtype(x):
    return torch.cat([x, torch.ones(len(x), 1, device=x.device)], 1)


@wrong("keeps_device", says="device")
def ones_on_cpu(x):
    return torch.cat([x, torch.ones(len(x), 1, dtype=x.dtype)], 1)


@wrong("keeps_device", says="device")
def result_on_cpu(x):
    result = torch.ones(len(x), x.shape[1] + 1, dtype=x.dtype)
    result[:, :-1] = x
    return result


@wrong("exact_values", says="float dtype")
def cast_back(x):
    return torch.cat([x, torch.ones(len(x), 1, device=x.device)], 1).to(x.dtype)


@right
def filled_in(x):
    result = x.new_ones(len(x), x.shape[1] + 1)
    result[:, :-1] = x
    return result


@right
def moved_afterwards(x):
    return torch.column_stack([x, torch.ones(len(x)).to(x)])
