import torch

from torchgrade.grader import right, wrong

USUAL = "before_batch forward note clear backward after_backward step after_batch"


def follow(learn, recipe, batches=None, move=True):
    """Does the recipe's steps on each batch, and gives each batch's loss and size."""
    device, done = next(learn.model.parameters()).device, []
    for x, y in batches or learn.dls.train:
        x, y = (x.to(device), y.to(device)) if move else (x, y)
        for action in recipe.split():
            if action == "forward":
                loss = learn.loss_fn(learn.model.forward(x), y)
            elif action.startswith("note"):
                learn.loss = loss if action == "note_tensor" else loss.item()
            elif action == "clear":
                learn.model.zero_grad()
            elif action == "backward":
                loss.backward()
            elif action == "step":
                learn.opt.step()
            else:
                run_callbacks(learn, action)
        done.append((loss.item(), len(y)))
    return done


def mean_of(done):
    return sum(loss * size for loss, size in done) / sum(size for _, size in done)


def train(learn, recipe=USUAL, **options):
    learn.model.train()
    return mean_of(follow(learn, recipe, **options))


@wrong("steps", says="never cleared")
def never_clears(learn):
    return train(learn, "before_batch forward note backward after_backward step after_batch")


@wrong("steps", says="only once in each")
def clears_once_an_epoch(learn):
    learn.opt.zero_grad()
    return train(learn, "before_batch forward note backward after_backward step after_batch")


@wrong("steps", says="never moved")
def clears_before_the_step(learn):
    return train(learn, "before_batch forward note backward after_backward clear step after_batch")


@wrong("steps", says="momentum")
def new_optimizer(learn):
    learn.opt = type(learn.opt)(learn.model.parameters(), **learn.opt.defaults)
    return train(learn)


@wrong("steps", says="short one")
def drops_the_short_batch(learn):
    full = [(x, y) for x, y in learn.dls.train if len(y) == learn.dls.train.batch_size]
    return train(learn, batches=full)


@wrong("events", says="already seen")
def before_batch_comes_late(learn):
    return train(learn, "forward before_batch note clear backward after_backward step after_batch")


@wrong("events", says="already been taken")
def after_backward_comes_late(learn):
    return train(learn, "before_batch forward note clear backward step after_backward after_batch")


@wrong("gradients_can_be_changed", says="not yet used")
def after_backward_comes_early(learn):
    return train(learn, "before_batch forward note clear after_backward backward step after_batch")


@wrong("events", says="not been taken yet")
def after_batch_comes_early(learn):
    return train(learn, "before_batch forward note clear backward after_backward after_batch step")


@wrong("events", says="no others")
def announces_the_epoch_too(learn):
    run_callbacks(learn, "before_epoch")
    return train(learn)


@wrong("batch_loss", says="in time")
def loss_set_late(learn):
    return train(learn, "before_batch forward clear backward after_backward step note after_batch")


@wrong("batch_loss", says="tensor")
def loss_left_a_tensor(learn):
    return train(learn, USUAL.replace("note", "note_tensor"))


@wrong("epoch_loss", says="last batch")
def returns_the_last_loss(learn):
    train(learn)
    return learn.loss


@wrong("epoch_loss", says="mean of the batch means")
def mean_of_batch_means(learn):
    learn.model.train()
    return mean_of([(loss, 1) for loss, _ in follow(learn, USUAL)])


@wrong("epoch_loss", says="dataset's length")
def length_of_the_dataset(learn):
    learn.model.train()
    return sum(loss * size for loss, size in follow(learn, USUAL)) / len(learn.dls.train.dataset)


@wrong("train_mode", says="eval mode")
def keeps_the_mode(learn):
    return mean_of(follow(learn, USUAL))


@wrong("device", says="not moved")
def leaves_the_batch(learn):
    return train(learn, move=False)


@wrong("steps", says="should_stop")
def leaves_at_a_stop(learn):
    batches = (b for n, b in enumerate(learn.dls.train) if n == 0 or not learn.should_stop)
    return train(learn, batches=batches)


@wrong("unusual_batches", says="drop_last")
def length_of_the_sampler(learn):
    learn.model.train()
    done, loader = follow(learn, USUAL), learn.dls.train
    count = len(loader.sampler) if loader.batch_size else sum(size for _, size in done)
    return sum(loss * size for loss, size in done) / count


@right
def clears_last(learn):
    return train(learn, "before_batch forward backward note after_backward step after_batch clear")


@right
def clears_first_and_peeks(learn):
    next(iter(learn.dls.train))
    return train(learn, "clear before_batch forward note backward after_backward step after_batch")


@right
def autograd_grad(learn):
    parameters, losses = list(learn.model.parameters()), []
    for batch in learn.dls.train:
        run_callbacks(learn, "before_batch")
        x, y = (part.to(parameters[0].device) for part in batch)
        loss = learn.loss_fn(learn.model.train()(x), y)
        for parameter, gradient in zip(parameters, torch.autograd.grad(loss, parameters)):
            parameter.grad = gradient
        learn.loss = loss.item()
        run_callbacks(learn, "after_backward")
        learn.opt.step()
        run_callbacks(learn, "after_batch")
        losses += [learn.loss] * len(x)
    return sum(losses) / len(losses)
