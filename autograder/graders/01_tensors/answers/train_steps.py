import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def step_on(params, batch, lr):
    loss = binary_cross_entropy(predict(params, batch[0]), batch[1])
    loss.backward()
    sgd_step(params, lr)
    return loss


@wrong("final_weights", says="pile up")
def never_cleared(params, batches, lr):
    losses = []
    for x, y in batches:
        loss = binary_cross_entropy(predict(params, x), y)
        loss.backward()
        for param in params:
            param.data -= lr * param.grad
        losses.append(loss.item())
    return losses


@wrong("final_weights", says="never moved")
def trains_a_copy(params, batches, lr):
    params = [param.detach().clone().requires_grad_() for param in params]
    return [step_on(params, batch, lr).item() for batch in batches]


@wrong("final_weights", says="after the first batch")
def returns_inside_the_loop(params, batches, lr):
    for batch in batches:
        return [step_on(params, batch, lr).item()]


@wrong("final_weights", says="of rate `lr`")
def own_learning_rate(params, batches, lr):
    return [step_on(params, batch, 0.1).item() for batch in batches]


@wrong("losses", says="record")
def tensors_kept(params, batches, lr):
    return [step_on(params, batch, lr) for batch in batches]


@wrong("losses", says="after each step")
def measured_afterwards(params, batches, lr):
    losses = []
    for x, y in batches:
        step_on(params, (x, y), lr)
        losses.append(binary_cross_entropy(predict(params, x), y).item())
    return losses


@wrong("special_runs", says="rate of 0")
def zero_rate_replaced(params, batches, lr):
    return [step_on(params, batch, lr or 0.1).item() for batch in batches]


@right
def with_a_progress_bar(params, batches, lr):
    return [step_on(params, batch, lr).tolist() for batch in progress_bar(batches)]


@right
def gradients_returned(params, batches, lr):
    losses = []
    for x, y in batches:
        loss = F.binary_cross_entropy(predict(params, x), y)
        for param, grad in zip(params, torch.autograd.grad(loss, params)):
            param.data -= lr * grad
        losses.append(loss.item())
    return losses
