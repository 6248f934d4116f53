import copy

import numpy as np
import torch
import torch.nn.functional as F
from tqdm.auto import tqdm

from torchgrade.grader import right, wrong

DEMO_LOADER = [(torch.zeros(4, 20), torch.zeros(4, dtype=torch.int64))]


def batches_for(model, loader):
    device = next(model.parameters()).device
    return ((x.to(device), y.to(device)) for x, y in loader)


def tally(model, batches, loss_fn):
    """Each batch's mean loss, its number of hits and its size, as three arrays."""
    rows = []
    for x, y in batches:
        scores = model(x)
        loss = loss_fn(scores, y).item()
        rows.append((loss, (scores.argmax(1) == y).sum().item(), len(y)))
    return np.array(rows).T


@torch.no_grad()
def careful_tally(model, loader, loss_fn):
    return tally(model.eval(), batches_for(model, loader), loss_fn)


def per_sample(losses, hits, sizes):
    return float(losses @ sizes / sizes.sum()), float(hits.sum() / sizes.sum())


@wrong("eval_mode", says="train mode")
def no_eval_mode(model, loader, loss_fn):
    with torch.no_grad():
        return per_sample(*tally(model, batches_for(model, loader), loss_fn))


@wrong("eval_mode", says="train mode")
def only_the_outer_flag(model, loader, loss_fn):
    model.training = False
    with torch.no_grad():
        return per_sample(*tally(model, batches_for(model, loader), loss_fn))


@wrong("gradients_off", says="graph")
def gradients_on(model, loader, loss_fn):
    return per_sample(*tally(model.eval(), batches_for(model, loader), loss_fn))


@wrong("gradients_off", says="still off")
def gradients_left_off(model, loader, loss_fn):
    torch.set_grad_enabled(False)
    return per_sample(*tally(model.eval(), batches_for(model, loader), loss_fn))


@wrong("gradients_off", says="still off")
def freezes_the_model(model, loader, loss_fn):
    return per_sample(*careful_tally(model.requires_grad_(False), loader, loss_fn))


@wrong("uneven_batches", says="mean of the batch means")
def mean_of_batch_losses(model, loader, loss_fn):
    losses, hits, sizes = careful_tally(model, loader, loss_fn)
    return losses.mean(), hits.sum() / sizes.sum()


@wrong("uneven_batches", says="mean of the batch means")
def mean_of_batch_accuracies(model, loader, loss_fn):
    losses, hits, sizes = careful_tally(model, loader, loss_fn)
    return losses @ sizes / sizes.sum(), (hits / sizes).mean()


@wrong("even_batches", says="taken twice")
def summed_means_over_samples(model, loader, loss_fn):
    losses, hits, sizes = careful_tally(model, loader, loss_fn)
    return losses.sum() / sizes.sum(), hits.sum() / sizes.sum()


@wrong("uneven_batches", says="nominal batch size")
def nominal_batch_size(model, loader, loss_fn):
    losses, hits, sizes = careful_tally(model, loader, loss_fn)
    return losses.sum() * loader.batch_size / sizes.sum(), hits.sum() / sizes.sum()


@wrong("samples_yielded", says="dataset's length")
def length_of_the_dataset(model, loader, loss_fn):
    losses, hits, sizes = careful_tally(model, loader, loss_fn)
    return losses @ sizes / len(loader.dataset), hits.sum() / len(loader.dataset)


@wrong("samples_yielded", says="exactly the samples")
def whole_dataset_at_once(model, loader, loss_fn):
    return per_sample(*careful_tally(model, [loader.dataset[:]], loss_fn))


@wrong("samples_yielded", says="exactly the samples")
def labels_from_a_second_pass(model, loader, loss_fn):
    batches = [(x, y) for (x, _), (_, y) in zip(loader, loader)]
    return per_sample(*careful_tally(model, batches, loss_fn))


@wrong("even_batches", says="exactly the samples")
def stale_labels(model, loader, loss_fn):
    _, y = next(iter(loader))
    return per_sample(*careful_tally(model, [(x, y[: len(x)]) for x, _ in loader], loss_fn))


@wrong("even_batches", says="last batch")
def last_batch_only(model, loader, loss_fn):
    return per_sample(*careful_tally(model, list(loader)[-1:], loss_fn))


@wrong("even_batches", says="percentage")
def percentage(model, loader, loss_fn):
    loss, accuracy = per_sample(*careful_tally(model, loader, loss_fn))
    return loss, 100 * accuracy


@wrong("even_batches", says="other way round")
def swapped(model, loader, loss_fn):
    return per_sample(*careful_tally(model, loader, loss_fn))[::-1]


@wrong("even_batches", says="The loss")
def softmax_before_the_loss(model, loader, loss_fn):
    return per_sample(*careful_tally(model, loader, lambda s, y: loss_fn(s.softmax(1), y)))


@wrong("given_loss", says="cross-entropy")
def always_cross_entropy(model, loader, loss_fn):
    return per_sample(*careful_tally(model, loader, F.cross_entropy))


@wrong("given_loss", says="just scores and labels")
def asks_for_a_sum(model, loader, loss_fn):
    summed = lambda scores, y: loss_fn(scores, y, reduction="sum")
    losses, hits, sizes = careful_tally(model, loader, summed)
    return losses.sum() / sizes.sum(), hits.sum() / sizes.sum()


@wrong("plain_numbers", says="tensor")
def returns_tensors(model, loader, loss_fn):
    return tuple(torch.tensor(per_sample(*careful_tally(model, loader, loss_fn))))


@wrong("even_batches", says="a global")
def global_loader(model, loader, loss_fn):
    return per_sample(*careful_tally(model, DEMO_LOADER, loss_fn))


@wrong("device", says="inputs were not moved")
def global_device(model, loader, loss_fn):
    with torch.no_grad():
        batches = [(x.to(device), y.to(device)) for x, y in loader]
        return per_sample(*tally(model.eval(), batches, loss_fn))


@wrong("device", says="model was moved")
def moves_the_model(model, loader, loss_fn):
    return per_sample(*careful_tally(model.cpu(), loader, loss_fn))


@wrong("device", says="two devices")
def labels_moved_for_the_loss_only(model, loader, loss_fn):
    device = next(model.parameters()).device
    with torch.no_grad():
        batches = [(x.to(device), y) for x, y in loader]
        return per_sample(*tally(model.eval(), batches, lambda s, y: loss_fn(s, y.to(device))))


@wrong("unusual_batches", says="rounded")
def rounds(model, loader, loss_fn):
    return tuple(round(one, 6) for one in per_sample(*careful_tally(model, loader, loss_fn)))


@wrong("unusual_batches", says="another mode")
def trusts_the_outer_flag(model, loader, loss_fn):
    with torch.no_grad():
        model = model.eval() if model.training else model
        return per_sample(*tally(model, batches_for(model, loader), loss_fn))


@wrong("unusual_batches", says="any shape")
def flattens_the_inputs(model, loader, loss_fn):
    return per_sample(*careful_tally(model, [(x.flatten(1), y) for x, y in loader], loss_fn))


@wrong("unusual_batches", says="infinite loss")
def zeroes_infinite_losses(model, loader, loss_fn):
    losses, hits, sizes = careful_tally(model, loader, loss_fn)
    return per_sample(np.where(np.isfinite(losses), losses, 0), hits, sizes)


@right
@torch.inference_mode()
def one_loss_over_all_outputs(model, loader, loss_fn):
    pairs = [(model.eval().forward(x), y) for x, y in batches_for(model, loader)]
    scores, labels = (torch.cat(part) for part in zip(*pairs))
    model.train()
    return loss_fn(scores, labels).item(), (scores.max(1).indices == labels).float().mean().item()


@right
def peeks_and_shows_a_bar(model, loader, loss_fn):
    next(iter(loader))
    return per_sample(*careful_tally(model, tqdm(loader, total=len(loader)), loss_fn))


@right
def on_a_frozen_copy(model, loader, loss_fn):
    frozen = copy.deepcopy(model).eval().requires_grad_(False)
    return per_sample(*tally(frozen, batches_for(model, loader), loss_fn))


@right
def two_passes_and_numpy_floats(model, loader, loss_fn):
    losses, _, sizes = careful_tally(model, loader, loss_fn)
    _, hits, _ = careful_tally(model, loader, loss_fn)
    return np.average(losses, weights=sizes), hits.sum() / sizes.sum()


@right
def scores_brought_to_the_cpu(model, loader, loss_fn):
    device = next(model.eval().parameters()).device
    with torch.no_grad():
        batches = [(x, y.cpu()) for x, y in loader]
        return per_sample(*tally(lambda x: model(x.to(device)).cpu(), batches, loss_fn))
