import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def descend(loss_now, parameters, lr, steps):
    losses = []
    for _ in range(steps):
        loss = loss_now()
        loss.backward()
        sgd_step(parameters, lr)
        losses.append(loss.item())
    return losses


@wrong("descent", says="never cleared")
def never_cleared(x, y, weight, bias, lr, steps):
    losses = []
    for _ in range(steps):
        loss = F.cross_entropy(x @ weight + bias, y)
        loss.backward()
        weight.data -= lr * weight.grad
        bias.data -= lr * bias.grad
        losses.append(loss.item())
    return losses


@wrong("descent", says="raw scores")
def no_log_softmax(x, y, weight, bias, lr, steps):
    return descend(lambda: nll_loss(x @ weight + bias, y), [weight, bias], lr, steps)


@wrong("descent", says="probabilities, not their logarithms")
def probabilities(x, y, weight, bias, lr, steps):
    return descend(lambda: nll_loss((x @ weight + bias).softmax(1), y), [weight, bias], lr, steps)


@wrong("descent", says="did not change")
def bias_not_trained(x, y, weight, bias, lr, steps):
    return descend(lambda: F.cross_entropy(x @ weight + bias, y), [weight], lr, steps)


@wrong("fair_tagger", says="not being driven down")
def its_own_parameters(x, y, weight, bias, lr, steps):
    weight, bias = init_parameters(*weight.shape)
    return descend(lambda: F.cross_entropy(x @ weight + bias, y), [weight, bias], lr, steps)


@wrong("good_tagger", says="not being driven down")
def uphill(x, y, weight, bias, lr, steps):
    return descend(lambda: -F.cross_entropy(x @ weight + bias, y), [weight, bias], lr, steps)


@wrong("descent", says="too few")
def one_step_short(x, y, weight, bias, lr, steps):
    return descend(lambda: F.cross_entropy(x @ weight + bias, y), [weight, bias], lr, steps - 1)


@wrong("descent", says="all rows")
def one_minibatch(x, y, weight, bias, lr, steps):
    x, y = x[:128], y[:128]
    return descend(lambda: F.cross_entropy(x @ weight + bias, y), [weight, bias], lr, steps)


@wrong("descent", says="forward pass of its own")
def forward_outside_the_loop(x, y, weight, bias, lr, steps):
    loss = F.cross_entropy(x @ weight + bias, y)
    return descend(lambda: loss, [weight, bias], lr, steps)


@wrong("losses", says="graph")
def tensors_in_the_history(x, y, weight, bias, lr, steps):
    losses = []
    for _ in range(steps):
        losses.append(F.cross_entropy(x @ weight + bias, y))
        losses[-1].backward()
        sgd_step([weight, bias], lr)
    return losses


@wrong("losses", says="after its update")
def loss_after_the_update(x, y, weight, bias, lr, steps):
    losses = []
    for _ in range(steps):
        F.cross_entropy(x @ weight + bias, y).backward()
        sgd_step([weight, bias], lr)
        losses.append(F.cross_entropy(x @ weight + bias, y).item())
    return losses


@wrong("data_unchanged", says="in place")
def standardises_in_place(x, y, weight, bias, lr, steps):
    raw = x.clone()
    x -= x.mean(0)
    return descend(lambda: F.cross_entropy(raw @ weight + bias, y), [weight, bias], lr, steps)


history = []


@wrong("any_run", says="outlives the call")
def module_level_history(x, y, weight, bias, lr, steps):
    for _ in range(steps):
        loss = F.cross_entropy(x @ weight + bias, y)
        loss.backward()
        sgd_step([weight, bias], lr)
        history.append(loss.item())
    return history


@wrong("any_run", says="stands still")
def stops_on_a_plateau(x, y, weight, bias, lr, steps):
    losses = []
    while len(losses) < steps and (len(losses) < 2 or losses[-1] != losses[-2]):
        losses += descend(lambda: F.cross_entropy(x @ weight + bias, y), [weight, bias], lr, 1)
    return losses


@right
def autograd_grad(x, y, weight, bias, lr, steps):
    losses = []
    for _ in range(steps):
        loss = nll_loss(log_softmax(torch.addmm(bias, x, weight)), y)
        for p, gradient in zip((weight, bias), torch.autograd.grad(loss, (weight, bias))):
            p.data -= lr * gradient
        losses.append(loss.item())
    return losses


@right
def gradient_on_paper(x, y, weight, bias, lr, steps):
    losses = []
    with torch.no_grad():
        for _ in range(steps):
            log_probs = log_softmax(x @ weight + bias)
            losses.append(float(nll_loss(log_probs, y)))
            error = (log_probs.exp() - F.one_hot(y, len(bias))) / len(y)
            weight -= lr * x.T @ error
            bias -= lr * error.sum(0)
    return losses
