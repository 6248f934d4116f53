import torch

from torchgrade.grader import right, wrong


@wrong("moves_downhill", says="did not move")
def leaves_rebound(params, lr):
    for index, param in enumerate(params):
        params[index] = (param - lr * param.grad).detach().requires_grad_()


@wrong("moves_downhill", says="recording")
def update_recorded(params, lr):
    for param in params:
        param -= lr * param.grad
        param.grad = None


@wrong("moves_downhill", says="uphill")
def uphill(params, lr):
    for param in params:
        param.data += lr * param.grad
        param.grad = None


@wrong("ready_for_next_step", says="not cleared")
def only_last_cleared(params, lr):
    for param in params:
        param.data -= lr * param.grad
    param.grad.zero_()


@wrong("ready_for_next_step", says="no longer a leaf")
def tracking_switched_off(params, lr):
    for param in params:
        param.requires_grad_(False).sub_(lr * param.grad)
        param.grad = None


@wrong("moves_downhill", says="not by hand")
def optimizer(params, lr):
    sgd = torch.optim.SGD(params, lr)
    sgd.step()
    sgd.zero_grad()


@wrong("special_steps", says="clipped")
def gradient_clipped(params, lr):
    for param in params:
        param.data -= lr * param.grad.clamp(-100, 100)
        param.grad = None


@right
def data_replaced(params, lr):
    for param in params:
        param.data = param.data - lr * param.grad
        param.grad.zero_()


@right
def through_a_detached_view(params, lr):
    for param in params:
        param.detach().add_(param.grad, alpha=-lr)
        del param.grad
