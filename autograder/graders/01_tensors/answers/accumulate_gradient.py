import torch

from torchgrade.grader import right, wrong


@wrong("starts_afresh", says="old gradient")
def never_cleared(weights, loss_fn, batches):
    for batch in batches:
        loss_fn(weights, batch).backward()


@wrong("sums_gradients", says="last batch")
def cleared_each_batch(weights, loss_fn, batches):
    for batch in batches:
        weights.grad = None
        loss_fn(weights, batch).backward()


@wrong("sums_gradients", says="fresh leaf")
def none_zeroed(weights, loss_fn, batches):
    weights.grad.zero_()
    for batch in batches:
        loss_fn(weights, batch).backward()


@wrong("sums_gradients", says="mean of the gradients")
def averaged(weights, loss_fn, batches):
    weights.grad = None
    for batch in batches:
        (loss_fn(weights, batch) / len(batches)).backward()


@wrong("arguments_unchanged", says="list of batches")
def batches_used_up(weights, loss_fn, batches):
    weights.grad = None
    while batches:
        loss_fn(weights, batches.pop()).backward()


@wrong("special_batches", says="survives arithmetic")
def clears_by_multiplying(weights, loss_fn, batches):
    if weights.grad is not None:
        weights.grad *= 0
    for b in batches:
        loss_fn(weights, b).backward()


@right
def one_backward(weights, loss_fn, batches):
    weights.grad = torch.zeros_like(weights)
    sum(loss_fn(weights, batch) for batch in batches).backward()


@right
def own_total(weights, loss_fn, batches):
    weights.grad = sum(torch.autograd.grad(loss_fn(weights, one), weights)[0] for one in batches)
