import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def batch_loss(model, x, y, loss_fn):
    device = next(model.parameters()).device
    return loss_fn(model.train()(x.to(device)), y.to(device))


def descend(loss, optimizer):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("later_steps", says="never cleared")
def never_clears(model, x, y, loss_fn, optimizer):
    loss = batch_loss(model, x, y, loss_fn)
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("first_step", says="never moved")
def clears_before_the_step(model, x, y, loss_fn, optimizer):
    loss = batch_loss(model, x, y, loss_fn)
    loss.backward()
    optimizer.zero_grad()
    optimizer.step()
    return loss.item()


@wrong("first_step", says="never moved")
def detached_loss(model, x, y, loss_fn, optimizer):
    return descend(batch_loss(model, x, y, loss_fn).detach().requires_grad_(), optimizer)


@wrong("first_step", says="never moved")
def rebinds_the_leaf(model, x, y, loss_fn, optimizer):
    loss = batch_loss(model, x, y, loss_fn)
    model.zero_grad()
    loss.backward()
    for parameter in model.parameters():
        parameter = parameter - optimizer.defaults["lr"] * parameter.grad
    return loss.item()


@wrong("later_steps", says="momentum")
def own_optimizer(model, x, y, loss_fn, optimizer):
    own = torch.optim.SGD(model.parameters(), lr=optimizer.defaults["lr"])
    return descend(batch_loss(model, x, y, loss_fn), own)


@wrong("first_step", says="given loss")
def always_cross_entropy(model, x, y, loss_fn, optimizer):
    return descend(batch_loss(model, x, y, F.cross_entropy), optimizer)


@wrong("returned_loss", says="tensor")
def returns_the_tensor(model, x, y, loss_fn, optimizer):
    loss = batch_loss(model, x, y, loss_fn)
    descend(loss, optimizer)
    return loss


@wrong("returned_loss", says="after the step")
def loss_after_the_step(model, x, y, loss_fn, optimizer):
    descend(batch_loss(model, x, y, loss_fn), optimizer)
    return batch_loss(model, x, y, loss_fn).item()


@wrong("one_pass_in_train_mode", says="more than once")
def separate_pass_for_the_report(model, x, y, loss_fn, optimizer):
    reported = batch_loss(model, x, y, loss_fn).item()
    descend(batch_loss(model, x, y, loss_fn), optimizer)
    return reported


@wrong("one_pass_in_train_mode", says="eval mode")
def sets_only_the_outer_flag(model, x, y, loss_fn, optimizer):
    device = next(model.parameters()).device
    model.training = True
    return descend(loss_fn(model(x.to(device)), y.to(device)), optimizer)


@wrong("device", says="inputs were not moved")
def discards_the_moved_batch(model, x, y, loss_fn, optimizer):
    x.to(next(model.parameters()).device)
    return descend(loss_fn(model.train()(x), y), optimizer)


@wrong("device", says="labels")
def leaves_the_labels(model, x, y, loss_fn, optimizer):
    x = x.to(next(model.parameters()).device)
    return descend(loss_fn(model.train()(x), y), optimizer)


@wrong("unusual_batches", says="any dtype")
def labels_to_long(model, x, y, loss_fn, optimizer):
    loss = batch_loss(model, x, y.long(), loss_fn)
    descend(loss, optimizer)
    return loss.item()


@right
def clears_afterwards(model, x, y, loss_fn, optimizer):
    loss = batch_loss(model, x, y, loss_fn)
    loss.backward()
    optimizer.step()
    model.zero_grad(set_to_none=False)
    return float(loss.detach())


@right
def through_a_closure(model, x, y, loss_fn, optimizer):
    def closure():
        optimizer.zero_grad()
        loss = batch_loss(model, x, y, loss_fn)
        loss.backward()
        return loss

    return optimizer.step(closure).item()


@right
def autograd_grad(model, x, y, loss_fn, optimizer):
    parameters = list(model.train().parameters())
    loss = loss_fn(model.forward(x.to(parameters[0].device)), y.to(parameters[0].device))
    for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters)):
        parameter.grad = gradient
    optimizer.step()
    return loss.item()
