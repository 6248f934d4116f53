import torch

from torchgrade.grader import right, wrong


def tally(rows, columns, size):
    return torch.bincount(rows * size + columns, minlength=size * size).view(size, size)


@wrong("counts", says="swapped")
def transposed(predictions, targets, num_classes):
    return tally(predictions, targets, num_classes)


@wrong("counts", says="counted once")
def indexed_addition(predictions, targets, num_classes):
    counts = targets.new_zeros(num_classes, num_classes)
    counts[targets, predictions] += 1
    return counts


@wrong("absent_classes", says="num_classes")
def sized_by_the_data(predictions, targets, num_classes):
    return tally(targets, predictions, int(max(targets.max(), predictions.max())) + 1)


@wrong("good_manners", says="whole numbers")
def floats(predictions, targets, num_classes):
    return tally(targets, predictions, num_classes).float()


@wrong("large_counts", says="overflows")
def counted_in_bytes(predictions, targets, num_classes):
    return tally(targets, predictions, num_classes).byte().long()


@right
def python_loop(predictions, targets, num_classes):
    counts = targets.new_zeros(num_classes, num_classes)
    for target, prediction in zip(targets.tolist(), predictions.tolist()):
        counts[target][prediction] += 1
    return counts


@right
def accumulating_put(predictions, targets, num_classes):
    counts = targets.new_zeros(num_classes, num_classes)
    return counts.index_put((targets, predictions), torch.ones_like(targets), accumulate=True)
