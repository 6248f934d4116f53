import torch

from torchgrade.grader import right, wrong


@wrong("centres_columns", says="did not change")
def name_rebound(x):
    x = x - x.mean(0)
    return x


@wrong("centres_columns", says="whole tensor")
def one_mean(x):
    x -= x.mean()


@wrong("centres_columns", says="before any row changed")
def mean_drifts(x):
    for row in x:
        row -= x.mean(0)


@wrong("writes_through_a_view", says="new memory")
def data_replaced(x):
    x.data = x - x.mean(0)


@wrong("special_tensors", says="tiny values")
def skips_small_means(x):
    m = x.mean(0)
    if not torch.allclose(m, torch.zeros_like(m)):
        x -= m


@right
def assigned_to_slice(x):
    x[:] = x - x.mean(0, keepdim=True)
    return x


@right
def column_by_column(x):
    for column in x.T:
        column.sub_(column.mean())
