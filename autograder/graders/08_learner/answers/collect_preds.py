import torch

from torchgrade.grader import right, wrong


def run(model, loader):
    device = next(model.parameters()).device
    return zip(*[(model(x.to(device)), y) for x, y in loader])


@torch.no_grad()
def run_quietly(model, loader):
    return run(model.eval(), loader)


def joined(parts, join=torch.cat):
    return tuple(join(part).cpu() for part in parts)


@wrong("outputs_and_targets", says="joined along")
def stacks(model, loader):
    return joined(run_quietly(model, loader), torch.stack)


@wrong("outputs_and_targets", says="probabilities")
def probabilities(model, loader):
    preds, targets = joined(run_quietly(model, loader))
    return preds.softmax(-1), targets


@wrong("outputs_and_targets", says="whole dataset")
def whole_dataset(model, loader):
    return joined(run_quietly(model, [loader.dataset[:]]))


@wrong("outputs_and_targets", says="dtype")
def grows_a_float_tensor(model, loader):
    return joined(run_quietly(model, loader), lambda part: torch.cat([torch.zeros(0), *part]))


@wrong("any_shape_and_dtype", says="nothing else changed")
def squeezes(model, loader):
    return tuple(part.squeeze() for part in joined(run_quietly(model, loader)))


@wrong("shuffled", says="out of step")
def targets_from_a_second_pass(model, loader):
    preds, _ = run_quietly(model, loader)
    return joined([preds, [y for _, y in loader]])


@wrong("eval_mode_without_gradients", says="train mode")
def no_eval_mode(model, loader):
    with torch.no_grad():
        return joined(run(model, loader))


@wrong("eval_mode_without_gradients", says="graph")
def detaches_afterwards(model, loader):
    return tuple(part.detach() for part in joined(run(model.eval(), loader)))


@wrong("device", says="brought to the CPU")
def stays_on_the_device(model, loader):
    return tuple(torch.cat(part) for part in run_quietly(model, loader))


@wrong("device", says="not moved")
def leaves_the_batch(model, loader):
    with torch.no_grad():
        return joined(zip(*[(model.eval()(x), y) for x, y in loader]))


@wrong("unusual_batches", says="own dtype")
def targets_through_lists(model, loader):
    preds, targets = joined(run_quietly(model, loader))
    return preds, torch.tensor(targets.tolist())


@right
@torch.inference_mode()
def restores_the_mode(model, loader):
    was_training = model.training
    result = joined(run(model.eval(), loader))
    model.train(was_training)
    return result


@right
def row_by_row(model, loader):
    rows = [[row for batch in part for row in batch] for part in run_quietly(model, loader)]
    return joined(rows, torch.stack)
