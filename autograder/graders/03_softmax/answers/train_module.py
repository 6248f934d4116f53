import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import right, wrong


def descend(loss_now, optimizer, steps):
    losses = []
    for _ in range(steps):
        optimizer.zero_grad()
        loss = loss_now()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


@wrong("descent", says="never cleared")
def cleared_once(model, x, y, lr, steps):
    optimizer, losses = torch.optim.SGD(model.parameters(), lr=lr), []
    optimizer.zero_grad()
    for _ in range(steps):
        loss = F.cross_entropy(model(x), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


@wrong("descent", says="did not change")
def cleared_before_the_step(model, x, y, lr, steps):
    optimizer, losses = torch.optim.SGD(model.parameters(), lr=lr), []
    for _ in range(steps):
        loss = F.cross_entropy(model(x), y)
        loss.backward()
        optimizer.zero_grad()
        optimizer.step()
        losses.append(loss.item())
    return losses


@wrong("fair_tagger", says="not being driven down")
def no_step(model, x, y, lr, steps):
    return [F.cross_entropy(model(x), y).item() for _ in range(steps)]


@wrong("descent", says="softmax before")
def softmax_before_cross_entropy(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    return descend(lambda: F.cross_entropy(model(x).softmax(-1), y), optimizer, steps)


@wrong("losses", says="summed")
def summed_loss(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    return descend(lambda: F.cross_entropy(model(x), y, reduction="sum"), optimizer, steps)


@wrong("descent", says="size lr")
def default_learning_rate(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters())
    return descend(lambda: F.cross_entropy(model(x), y), optimizer, steps)


@wrong("descent", says="size lr")
def momentum(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=lr, momentum=0.1)
    return descend(lambda: F.cross_entropy(model(x), y), optimizer, steps)


@wrong("descent", says="any module")
def assumes_one_layer(model, x, y, lr, steps):
    optimizer = torch.optim.SGD([model.weight, model.bias], lr=lr)
    return descend(lambda: F.cross_entropy(model(x), y), optimizer, steps)


@wrong("descent", says="cut off")
def detached_scores(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    return descend(lambda: F.cross_entropy(model(x).detach(), y), optimizer, steps)


@wrong("losses", says="not a list")
def last_loss_only(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    return descend(lambda: F.cross_entropy(model(x), y), optimizer, steps)[-1]


@wrong("any_run", says="softmax overflows")
def log_of_softmax(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)
    return descend(lambda: F.nll_loss(model(x).softmax(-1).log(), y), optimizer, steps)


@wrong("any_run", says="eval mode")
def in_eval_mode(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.eval().parameters(), lr=lr)
    return descend(lambda: F.cross_entropy(model(x), y), optimizer, steps)


@right
def cleared_after_the_step(model, x, y, lr, steps):
    optimizer, losses = torch.optim.SGD(model.parameters(), lr), []
    for _ in range(steps):
        loss = nn.CrossEntropyLoss()(model.forward(x), y)
        loss.backward()
        optimizer.step()
        model.zero_grad(set_to_none=False)
        losses.append(loss.detach())
    return torch.stack(losses).tolist()


@right
def with_a_closure(model, x, y, lr, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=lr)

    def closure():
        optimizer.zero_grad()
        loss = F.nll_loss(model(x).log_softmax(-1), y)
        loss.backward()
        return loss

    return [optimizer.step(closure).item() for _ in range(steps)]
