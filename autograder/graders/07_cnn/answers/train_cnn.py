import torch
import torch.nn.functional as F

from torchgrade.grader import right, wrong


def falling_adam(model, lr, steps):
    optimizer = torch.optim.Adam(model.parameters(), lr)
    return optimizer, torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 1 - step / steps)


@wrong("learns", says="learns too little")
def cleared_before_the_step(model, loader, epochs, lr, device, on_step):
    optimizer, schedule = falling_adam(model.to(device).train(), lr, epochs * len(loader))
    for _ in range(epochs):
        for images, labels in loader:
            loss = F.nll_loss(model(images.to(device)), labels.to(device))
            loss.backward()
            optimizer.zero_grad()
            optimizer.step()
            schedule.step()
            on_step(loss.item())


@wrong("steps", says="once an epoch")
def schedule_stepped_each_epoch(model, loader, epochs, lr, device, on_step):
    optimizer, schedule = falling_adam(model.to(device).train(), lr, epochs * len(loader))
    for _ in range(epochs):
        for images, labels in loader:
            loss = F.nll_loss(model(images.to(device)), labels.to(device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            on_step(loss.item())
        schedule.step()


@wrong("device", says="labels stayed behind")
def labels_not_moved(model, loader, epochs, lr, device, on_step):
    optimizer, schedule = falling_adam(model.to(device).train(), lr, epochs * len(loader))
    for _ in range(epochs):
        for images, labels in loader:
            labels.to(device)
            loss = F.nll_loss(model(images.to(device)), labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            on_step(loss.item())


@wrong("epochs", says="shuffled only once")
def batches_drawn_once(model, loader, epochs, lr, device, on_step):
    optimizer, schedule = falling_adam(model.to(device).train(), lr, epochs * len(loader))
    for images, labels in list(loader) * epochs:
        loss = F.nll_loss(model(images.to(device)), labels.to(device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        on_step(loss.item())


@wrong("other_runs", says="miscounted")
def steps_from_the_dataset(model, loader, epochs, lr, device, on_step):
    batches = -(-len(loader.dataset) // loader.batch_sampler.batch_size)
    optimizer, schedule = falling_adam(model.to(device).train(), lr, epochs * batches)
    for _ in range(epochs):
        for images, labels in loader:
            loss = F.nll_loss(model(images.to(device)), labels.to(device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            on_step(loss.item())


@right
def scheduler_and_own_loss(model, loader, epochs, lr, device, on_step):
    next(iter(loader))
    optimizer, schedule = falling_adam(model.to(device), lr, epochs * len(loader))
    for _ in range(epochs):
        for batch in loader:
            images, labels = (part.to(device, non_blocking=True) for part in batch)
            loss = -model.train().forward(images).gather(1, labels[:, None]).mean()
            on_step(float(loss.detach()))
            loss.backward()
            optimizer.step()
            schedule.step()
            model.zero_grad()
    model.eval()


@right
def closure_and_cross_entropy(model, loader, epochs, lr, device, on_step):
    optimizer = torch.optim.Adam(model.to(device).train().parameters())
    rates = iter(torch.linspace(lr, 0, epochs * len(loader) + 1).tolist())

    def closure():
        optimizer.zero_grad()
        loss = torch.nn.CrossEntropyLoss()(model(images.to(device)), labels.to(device))
        loss.backward()
        return loss

    for _ in range(epochs):
        for images, labels in loader:
            optimizer.param_groups[0]["lr"] = next(rates)
            on_step(optimizer.step(closure).item())
