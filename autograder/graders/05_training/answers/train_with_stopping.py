import math

from torchgrade.grader import right, wrong


def until_stopped(model, run_epoch, stopper, max_epochs):
    losses, stop = [], False
    while len(losses) < max_epochs and not stop:
        losses.append(run_epoch())
        stop = stopper.update(losses[-1], model)
    return losses, stop


@wrong("restores", says="After an early stop")
def never_restores(model, run_epoch, stopper, max_epochs):
    return until_stopped(model, run_epoch, stopper, max_epochs)[0]


@wrong("restores", says="ran out")
def restores_only_on_a_stop(model, run_epoch, stopper, max_epochs):
    losses, stop = until_stopped(model, run_epoch, stopper, max_epochs)
    if stop:
        stopper.restore(model)
    return losses


@wrong("stops", says="last one included")
def loses_the_last_loss(model, run_epoch, stopper, max_epochs):
    losses, stop = until_stopped(model, run_epoch, stopper, max_epochs)
    stopper.restore(model)
    return losses[:-1] if stop else losses


@wrong("stops", says="as soon as")
def ignores_the_verdict(model, run_epoch, stopper, max_epochs):
    losses = [until_stopped(model, run_epoch, stopper, 1)[0][0] for _ in range(max_epochs)]
    stopper.restore(model)
    return losses


@wrong("stops", says="set back")
def restores_inside_the_loop(model, run_epoch, stopper, max_epochs):
    losses = []
    for _ in range(max_epochs):
        losses.append(run_epoch())
        stop = stopper.update(losses[-1], model)
        stopper.restore(model)
        if stop:
            break
    return losses


@wrong("max_epochs", says="max_epochs")
def one_epoch_too_many(model, run_epoch, stopper, max_epochs):
    losses, _ = until_stopped(model, run_epoch, stopper, max_epochs + 1)
    stopper.restore(model)
    return losses


@wrong("restores", says="lowest loss")
def restores_unless_the_last_is_lowest(model, run_epoch, stopper, max_epochs):
    losses = []
    while len(losses) < max_epochs:
        losses.append(run_epoch())
        if stopper.update(losses[-1], model):
            break
    if losses[-1] > min(losses):
        stopper.restore(model)
    return losses


@wrong("unusual_losses", says="NaN")
def gives_up_at_nan(model, run_epoch, stopper, max_epochs):
    losses = []
    while len(losses) < max_epochs:
        losses.append(run_epoch())
        if stopper.update(losses[-1], model) or math.isnan(losses[-1]):
            break
    stopper.restore(model)
    return losses


@right
def while_loop(model, run_epoch, stopper, max_epochs):
    losses, _ = until_stopped(model, run_epoch, stopper, max_epochs)
    stopper.restore(model)
    return losses


@right
def restores_on_each_way_out(model, run_epoch, stopper, max_epochs):
    losses = []
    for _ in range(max_epochs):
        losses += [run_epoch()]
        if stopper.update(loss=losses[-1], model=model):
            stopper.restore(model)
            return losses
    stopper.restore(model)
    return losses
