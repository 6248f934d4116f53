import torch

from torchgrade.grader import right, wrong


@torch.no_grad()
def count(model, batches):
    device = next(model.eval().parameters()).device
    hits = torch.cat([model(x.to(device)).argmax(1) == y.to(device) for x, y in batches])
    return hits.sum().item(), len(hits)


def share(model, batches):
    hits, seen = count(model, batches)
    return hits / seen


@wrong("three_bugs", says="Which loader")
def still_reads_the_training_loader(model, train_loader, test_loader):
    return share(model, train_loader), share(model, train_loader)


@wrong("three_bugs", says="left over")
def still_stale_labels(model, train_loader, test_loader):
    *_, (_, y) = train_loader
    return share(model, train_loader), share(model, [(x, y) for x, _ in test_loader])


@wrong("three_bugs", says="includes training samples")
def still_one_count(model, train_loader, test_loader):
    train_hits, seen = count(model, train_loader)
    test_hits, more = count(model, test_loader)
    return train_hits / seen, test_hits / (seen + more)


@wrong("three_bugs", says="other way round")
def swapped(model, train_loader, test_loader):
    return share(model, test_loader), share(model, train_loader)


@wrong("any_loaders", says="dataset's length")
def length_of_the_dataset(model, train_loader, test_loader):
    return share(model, train_loader), count(model, test_loader)[0] / len(test_loader.dataset)


@wrong("any_loaders", says="mean of the batch means")
def mean_of_batch_means(model, train_loader, test_loader):
    shares = [share(model, [batch]) for batch in test_loader]
    return share(model, train_loader), sum(shares) / len(shares)


@wrong("keeps_what_was_right", says="graph")
def loses_the_decorator(model, train_loader, test_loader):
    counts = [count.__wrapped__(model, loader) for loader in (train_loader, test_loader)]
    return tuple(hits / seen for hits, seen in counts)


@right
def one_helper_twice(model, train_loader, test_loader):
    return share(model, train_loader), share(model, test_loader)


@right
def evaluate_with_a_dummy_loss(model, train_loader, test_loader):
    test = evaluate(model, test_loader, lambda scores, y: torch.zeros(()))[1]
    return evaluate(model, train_loader, lambda scores, y: torch.zeros(()))[1], test
