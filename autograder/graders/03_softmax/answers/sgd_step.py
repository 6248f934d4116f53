import torch

from torchgrade.grader import right, wrong


def used(parameters):
    return [p for p in parameters if p.grad is not None]


@wrong("update", says="rebound")
def leaf_rebound(parameters, lr):
    for p in used(parameters):
        p = p - lr * p.grad


@wrong("update", says="uphill")
def ascent(parameters, lr):
    for p in used(parameters):
        p.data += lr * p.grad
        p.grad = None


@wrong("update", says="learning rate")
def no_learning_rate(parameters, lr):
    for p in used(parameters):
        p.data -= p.grad
        p.grad = None


@wrong("update", says="cleared too early")
def cleared_first(parameters, lr):
    for p in used(parameters):
        p.grad.zero_()
        p.data -= lr * p.grad


@wrong("update", says="Autograd is recording")
def tracked_update(parameters, lr):
    for p in used(parameters):
        p -= lr * p.grad
        p.grad = None


@wrong("update", says="no longer a leaf")
def left_frozen(parameters, lr):
    for p in used(parameters):
        p.requires_grad_(False).sub_(lr * p.grad)
        p.grad = None


@wrong("update", says="by hand")
def built_in_optimizer(parameters, lr):
    optimizer = torch.optim.SGD(parameters, lr=lr)
    optimizer.step()
    optimizer.zero_grad()


@wrong("clears_gradients", says="still there")
def never_cleared(parameters, lr):
    for p in used(parameters):
        p.data -= lr * p.grad


@wrong("clears_gradients", says="still there")
def clears_the_last_only(parameters, lr):
    for p in used(parameters):
        p.data -= lr * p.grad
    p.grad = None


@wrong("any_parameters", says="None for a gradient")
def assumes_a_gradient(parameters, lr):
    for p in parameters:
        p.data -= lr * p.grad
        p.grad = None


@wrong("any_parameters", says="go on past")
def stops_at_an_unused_parameter(parameters, lr):
    for p in parameters:
        if p.grad is None:
            return
        p.data -= lr * p.grad
        p.grad = None


@wrong("any_parameters", says="second pass")
def two_passes(parameters, lr):
    for p in used(parameters):
        p.data -= lr * p.grad
    for p in parameters:
        p.grad = None


@wrong("autograd_as_found", says="not put back")
def autograd_left_off(parameters, lr):
    torch.set_grad_enabled(False)
    for p in used(parameters):
        p -= lr * p.grad
        p.grad = None


@wrong("any_numbers", says="a clip")
def clipped_gradient(parameters, lr):
    for p in used(parameters):
        p.data -= lr * p.grad.clamp(-1000, 1000)
        p.grad = None


@right
def through_data_and_zero(parameters, lr):
    for p in used(parameters):
        p.data = p.data - lr * p.grad
        p.grad.zero_()


@right
def all_at_once(parameters, lr):
    parameters = used(parameters)
    with torch.no_grad():
        torch._foreach_add_(parameters, [p.grad for p in parameters], alpha=-lr)
    for p in parameters:
        del p.grad
    return parameters
