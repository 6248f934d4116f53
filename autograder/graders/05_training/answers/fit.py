import torch
import torch.nn.functional as F
from tqdm.auto import tqdm

from torchgrade.grader import right, wrong


def usual_update(loss, model, optimizer):
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()


def update_without_clearing(loss, model, optimizer):
    loss.backward()
    optimizer.step()


def one_pass(model, batches, loss_fn, optimizer, update=usual_update):
    """Each batch's loss and size. The mode is the caller's business."""
    steps = []
    for x, y in batches:
        loss = loss_fn(model.forward(x), y)
        update(loss, model, optimizer)
        steps.append((loss.item(), len(y)))
    return steps


def record(steps, model, valid, loss_fn):
    loss, accuracy = evaluate(model, valid, loss_fn)
    train_loss = sum(mean * size for mean, size in steps) / sum(size for _, size in steps)
    return {"train_loss": train_loss, "valid_loss": loss, "valid_accuracy": accuracy}


def epoch(model, train, valid, loss_fn, optimizer, update=usual_update):
    steps = one_pass(model.train(), train, loss_fn, optimizer, update)
    return record(steps, model, valid, loss_fn)


@wrong("updates", says="never cleared")
def never_clears(model, train, valid, loss_fn, optimizer, epochs):
    update = update_without_clearing
    return [epoch(model, train, valid, loss_fn, optimizer, update) for _ in range(epochs)]


@wrong("updates", says="only once in each")
def clears_once_an_epoch(model, train, valid, loss_fn, optimizer, epochs):
    history = []
    for _ in range(epochs):
        optimizer.zero_grad()
        history.append(epoch(model, train, valid, loss_fn, optimizer, update_without_clearing))
    return history


@wrong("updates", says="never moved")
def clears_between_backward_and_step(model, train, valid, loss_fn, optimizer, epochs):
    def update(loss, model, optimizer):
        loss.backward()
        optimizer.zero_grad()
        optimizer.step()

    return [epoch(model, train, valid, loss_fn, optimizer, update) for _ in range(epochs)]


@wrong("updates", says="never moved")
def no_step(model, train, valid, loss_fn, optimizer, epochs):
    update = lambda loss, model, optimizer: loss.backward()
    return [epoch(model, train, valid, loss_fn, optimizer, update) for _ in range(epochs)]


@wrong("updates", says="one step")
def one_step_an_epoch(model, train, valid, loss_fn, optimizer, epochs):
    history = []
    for _ in range(epochs):
        optimizer.zero_grad()
        steps = one_pass(model.train(), train, loss_fn, optimizer, lambda loss, *_: loss.backward())
        optimizer.step()
        history.append(record(steps, model, valid, loss_fn))
    return history


@wrong("given_optimizer", says="lost between epochs")
def new_optimizer_each_epoch(model, train, valid, loss_fn, optimizer, epochs):
    anew = lambda: type(optimizer)(model.parameters(), **optimizer.defaults)
    return [epoch(model, train, valid, loss_fn, anew()) for _ in range(epochs)]


@wrong("given_optimizer", says="that was passed in")
def own_optimizer_of_the_same_kind(model, train, valid, loss_fn, optimizer, epochs):
    own = type(optimizer)(model.parameters(), **optimizer.defaults)
    return [epoch(model, train, valid, loss_fn, own) for _ in range(epochs)]


@wrong("given_optimizer", says="given loss")
def always_cross_entropy(model, train, valid, loss_fn, optimizer, epochs):
    return [epoch(model, train, valid, F.cross_entropy, optimizer) for _ in range(epochs)]


@wrong("train_mode", says="validation had left on")
def train_mode_set_once(model, train, valid, loss_fn, optimizer, epochs):
    model.train()
    passes = (one_pass(model, train, loss_fn, optimizer) for _ in range(epochs))
    return [record(steps, model.eval(), valid, loss_fn) for steps in passes]


@wrong("train_mode", says="came in eval mode")
def train_mode_set_after_validation(model, train, valid, loss_fn, optimizer, epochs):
    history = []
    for _ in range(epochs):
        history.append(record(one_pass(model, train, loss_fn, optimizer), model, valid, loss_fn))
        model.train()
    return history


@wrong("validation_mode", says="graph")
def validates_with_gradients_on(model, train, valid, loss_fn, optimizer, epochs):
    history = []
    for _ in range(epochs):
        history.append(epoch(model, train, valid, loss_fn, optimizer))
        losses = [loss_fn(model.eval()(x), y).expand(len(y)) for x, y in valid]
        history[-1]["valid_loss"] = torch.cat(losses).mean().item()
    return history


@wrong("validation_mode", says="train mode")
def validates_in_train_mode(model, train, valid, loss_fn, optimizer, epochs):
    history = []
    for _ in range(epochs):
        history.append(epoch(model, train, valid, loss_fn, optimizer))
        with torch.no_grad():
            losses = [loss_fn(model.train()(x), y).expand(len(y)) for x, y in valid]
        history[-1]["valid_loss"] = torch.cat(losses).mean().item()
    return history


@wrong("every_batch", says="short last batch")
def drops_the_short_batch(model, train, valid, loss_fn, optimizer, epochs):
    full = lambda: [(x, y) for x, y in train if len(y) == train.batch_size]
    return [epoch(model, full(), valid, loss_fn, optimizer) for _ in range(epochs)]


@wrong("every_batch", says="shuffled only once")
def lists_the_batches_once(model, train, valid, loss_fn, optimizer, epochs):
    batches = list(train)
    return [epoch(model, batches, valid, loss_fn, optimizer) for _ in range(epochs)]


@wrong("every_batch", says="validation data")
def trains_on_validation_too(model, train, valid, loss_fn, optimizer, epochs):
    return [epoch(model, [*train, *valid], valid, loss_fn, optimizer) for _ in range(epochs)]


@wrong("records", says="one record for each epoch")
def one_epoch_too_many(model, train, valid, loss_fn, optimizer, epochs):
    return [epoch(model, train, valid, loss_fn, optimizer) for _ in range(epochs + 1)]


@wrong("records", says="of this call")
def history_as_a_default_argument(model, train, valid, loss_fn, optimizer, epochs, history=[]):
    history += [epoch(model, train, valid, loss_fn, optimizer) for _ in range(epochs)]
    return history


@wrong("records", says="list of dicts")
def dict_of_lists(model, train, valid, loss_fn, optimizer, epochs):
    history = [epoch(model, train, valid, loss_fn, optimizer) for _ in range(epochs)]
    return {key: [one[key] for one in history] for key in history[0]}


@wrong("records", says="graph")
def tensors_in_the_history(model, train, valid, loss_fn, optimizer, epochs):
    history = []
    for _ in range(epochs):
        steps = []
        for x, y in train:
            steps.append((loss_fn(model.train()(x), y), len(y)))
            usual_update(steps[-1][0], model, optimizer)
        history.append(record(steps, model, valid, loss_fn))
    return history


@wrong("train_loss", says="last batch")
def reports_the_last_batch(model, train, valid, loss_fn, optimizer, epochs):
    passes = (one_pass(model.train(), train, loss_fn, optimizer) for _ in range(epochs))
    return [record(steps[-1:], model, valid, loss_fn) for steps in passes]


@wrong("train_loss", says="mean of the batch means")
def mean_of_batch_means(model, train, valid, loss_fn, optimizer, epochs):
    passes = (one_pass(model.train(), train, loss_fn, optimizer) for _ in range(epochs))
    return [record([(loss, 1) for loss, _ in steps], model, valid, loss_fn) for steps in passes]


@wrong("train_loss", says="run on")
def totals_never_reset(model, train, valid, loss_fn, optimizer, epochs):
    history, steps = [], []
    for _ in range(epochs):
        steps += one_pass(model.train(), train, loss_fn, optimizer)
        history.append(record(steps, model, valid, loss_fn))
    return history


@wrong("train_loss", says="one dict reused")
def one_dict_for_all_epochs(model, train, valid, loss_fn, optimizer, epochs):
    latest = {}
    for _ in range(epochs):
        latest.update(epoch(model, train, valid, loss_fn, optimizer))
    return [latest] * epochs


@wrong("validation_values", says="before the epoch")
def validates_first(model, train, valid, loss_fn, optimizer, epochs):
    history = []
    for _ in range(epochs):
        loss, accuracy = evaluate(model, valid, loss_fn)
        history.append(epoch(model, train, valid, loss_fn, optimizer))
        history[-1].update(valid_loss=loss, valid_accuracy=accuracy)
    return history


@wrong("validation_values", says="training data")
def validates_on_training_data(model, train, valid, loss_fn, optimizer, epochs):
    return [epoch(model, train, train, loss_fn, optimizer) for _ in range(epochs)]


@wrong("unusual_runs", says="clipped")
def clips_gradients(model, train, valid, loss_fn, optimizer, epochs):
    def update(loss, model, optimizer):
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 100.0)
        optimizer.step()

    return [epoch(model, train, valid, loss_fn, optimizer, update) for _ in range(epochs)]


@wrong("unusual_runs", says="no extras")
def lowers_the_rate_on_a_plateau(model, train, valid, loss_fn, optimizer, epochs):
    history, plateau = [], torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer)
    for _ in range(epochs):
        history.append(epoch(model, train, valid, loss_fn, optimizer))
        plateau.step(history[-1]["valid_loss"])
    return history


@right
def clears_through_the_model_afterwards(model, train, valid, loss_fn, optimizer, epochs):
    def update(loss, model, optimizer):
        update_without_clearing(loss, model, optimizer)
        for parameter in model.parameters():
            parameter.grad = None

    return [epoch(model, train, valid, loss_fn, optimizer, update) for _ in range(epochs)]


@right
def autograd_grad(model, train, valid, loss_fn, optimizer, epochs):
    def update(loss, model, optimizer):
        parameters = list(model.parameters())
        for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters)):
            parameter.grad = gradient
        optimizer.step()

    return [epoch(model, train, valid, loss_fn, optimizer, update) for _ in range(epochs)]


@right
def closure_and_mode_each_batch(model, train, valid, loss_fn, optimizer, epochs):
    def closure():
        model.train().zero_grad()
        loss = loss_fn(model(x), y)
        loss.backward()
        return loss

    history = []
    for _ in range(epochs):
        steps = []
        for x, y in train:
            steps.append((optimizer.step(closure).item(), len(y)))
        history.append(record(steps, model, valid, loss_fn))
    return history


@right
def peeks_prints_and_adds_a_key(model, train, valid, loss_fn, optimizer, epochs):
    print("scores:", model.eval()(next(iter(train))[0]).shape)
    print("before training:", evaluate(model, valid, loss_fn))
    return [
        {"epoch": number, **epoch(model, tqdm(train), valid, loss_fn, optimizer)}
        for number in range(epochs)
    ]
