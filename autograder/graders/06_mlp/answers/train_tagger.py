import numpy as np
import torch
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

from torchgrade.grader import right, wrong


def step(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    return loss.item()


@wrong("accuracy", says="learns too little")
def labels_not_shuffled(model, x, y, epochs, batch_size, lr, on_step):
    optimizer = torch.optim.Adam(model.train().parameters(), lr)
    for _ in range(epochs):
        for rows, labels in zip(torch.randperm(len(x)).split(batch_size), y.split(batch_size)):
            on_step(step(optimizer, F.cross_entropy(model(x[rows]), labels)))
    model.eval()


@wrong("epochs", says="eval mode")
def never_in_training_mode(model, x, y, epochs, batch_size, lr, on_step):
    optimizer = torch.optim.Adam(model.parameters(), lr)
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(batch_size):
            on_step(step(optimizer, F.cross_entropy(model(x[rows]), y[rows])))
    model.eval()


@wrong("steps", says="each epoch")
def new_optimizer_each_epoch(model, x, y, epochs, batch_size, lr, on_step):
    for _ in range(epochs):
        optimizer = torch.optim.Adam(model.train().parameters(), lr)
        for rows in torch.randperm(len(x)).split(batch_size):
            on_step(step(optimizer, F.cross_entropy(model(x[rows]), y[rows])))
    model.eval()


@wrong("losses", says="softmax")
def softmax_before_the_loss(model, x, y, epochs, batch_size, lr, on_step):
    optimizer = torch.optim.Adam(model.train().parameters(), lr)
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(batch_size):
            on_step(step(optimizer, F.cross_entropy(model(x[rows]).softmax(1), y[rows])))
    model.eval()


@wrong("other_runs", says="clipped")
def clips_large_gradients(model, x, y, epochs, batch_size, lr, on_step):
    optimizer = torch.optim.Adam(model.train().parameters(), lr)
    optimizer.register_step_pre_hook(
        lambda *_: torch.nn.utils.clip_grad_value_(model.parameters(), 100)
    )
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(batch_size):
            on_step(step(optimizer, F.cross_entropy(model(x[rows]), y[rows])))
    model.eval()


@wrong("other_runs", says="amsgrad")
def amsgrad(model, x, y, epochs, batch_size, lr, on_step):
    optimizer = torch.optim.Adam(model.train().parameters(), lr, amsgrad=True)
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).split(batch_size):
            on_step(step(optimizer, F.cross_entropy(model(x[rows]), y[rows])))
    model.eval()


@right
def through_a_loader(model, x, y, epochs, batch_size, lr, on_step):
    optimizer = torch.optim.AdamW(model.parameters(), lr, weight_decay=0)
    loader = DataLoader(TensorDataset(x, y), batch_size, shuffle=True)
    for _ in range(epochs):
        model.train()
        for inputs, labels in loader:
            on_step(step(optimizer, F.nll_loss(model(inputs).log_softmax(1), labels)))
        with torch.no_grad():
            model.eval()(x[:2])


@right
def numpy_shuffle_and_autograd_grad(model, x, y, epochs, batch_size, lr, on_step):
    parameters = list(model.train().parameters())
    optimizer = torch.optim.Adam(parameters, lr)
    for _ in range(epochs):
        order = np.random.permutation(len(x))
        x, y = x[order], y[order]
        for inputs, labels in zip(x.split(batch_size), y.split(batch_size)):
            loss = F.cross_entropy(model.forward(inputs), labels, reduction="sum") / len(labels)
            for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters)):
                parameter.grad = gradient
            optimizer.step()
            on_step(loss.item())
    model.train(False)


@wrong("other_runs", says="cut up differently")
def batches_of_even_size(model, x, y, epochs, batch_size, lr, on_step):
    optimizer = torch.optim.Adam(model.train().parameters(), lr)
    for _ in range(epochs):
        for rows in torch.randperm(len(x)).chunk(-(-len(x) // batch_size)):
            on_step(step(optimizer, F.cross_entropy(model(x[rows]), y[rows])))
    model.eval()
