import math

import torch

from torchgrade.grader import right, wrong


def one_step(model, x, y, loss_fn, optimizer):
    loss = loss_fn(model(x), y)
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    return loss


@wrong("final_weights", says="pile up")
def cleared_once(model, x, y, loss_fn, optimizer, steps):
    optimizer.zero_grad()
    losses = []
    for _ in range(steps):
        loss = loss_fn(model(x), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


@wrong("final_weights", says="never moved")
def cleared_before_the_step(model, x, y, loss_fn, optimizer, steps):
    losses = []
    for _ in range(steps):
        loss = loss_fn(model(x), y)
        loss.backward()
        optimizer.zero_grad()
        optimizer.step()
        losses.append(loss.item())
    return losses


@wrong("final_weights", says="memory of earlier steps")
def own_optimizer(model, x, y, loss_fn, optimizer, steps):
    own = torch.optim.SGD(model.parameters(), lr=optimizer.defaults["lr"])
    return [one_step(model, x, y, loss_fn, own).item() for _ in range(steps)]


@wrong("final_weights", says="not `loss_fn`")
def own_loss(model, x, y, loss_fn, optimizer, steps):
    return [one_step(model, x, y, mse_loss, optimizer).item() for _ in range(steps)]


@wrong("final_weights", says="wrong way round")
def loss_arguments_swapped(model, x, y, loss_fn, optimizer, steps):
    swapped = lambda predictions, targets: loss_fn(targets, predictions)
    return [one_step(model, x, y, swapped, optimizer).item() for _ in range(steps)]


@wrong("final_weights", says="too few")
def counts_from_one(model, x, y, loss_fn, optimizer, steps):
    return [one_step(model, x, y, loss_fn, optimizer).item() for _ in range(1, steps)]


@wrong("losses", says="record")
def tensors_kept(model, x, y, loss_fn, optimizer, steps):
    return [one_step(model, x, y, loss_fn, optimizer) for _ in range(steps)]


@wrong("losses", says="after each step")
def measured_afterwards(model, x, y, loss_fn, optimizer, steps):
    losses = []
    for _ in range(steps):
        one_step(model, x, y, loss_fn, optimizer)
        losses.append(loss_fn(model(x), y).item())
    return losses


@wrong("second_call", says="one for each")
def list_outlives_the_call(model, x, y, loss_fn, optimizer, steps, losses=[]):
    losses += [one_step(model, x, y, loss_fn, optimizer).item() for _ in range(steps)]
    return losses


@wrong("special_runs", says="rises")
def stops_at_nan(model, x, y, loss_fn, optimizer, steps):
    out = []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = loss_fn(model(x), y)
        out.append(loss.item())
        if not math.isfinite(out[-1]):
            break
        loss.backward()
        optimizer.step()
    return out


@right
def cleared_after_the_step(model, x, y, loss_fn, optimizer, steps):
    return [one_step(model.forward, x, y, loss_fn, optimizer).item() for _ in range(steps)]


@right
def gradients_assigned(model, x, y, loss_fn, optimizer, steps):
    losses, params = [], list(model.parameters())
    with watch_training(steps) as watch:
        for _ in range(steps):
            loss = loss_fn(model(x), y)
            for param, grad in zip(params, torch.autograd.grad(loss, params)):
                param.grad = grad
            optimizer.step()
            watch(loss)
            losses.append(loss.item())
    return losses
