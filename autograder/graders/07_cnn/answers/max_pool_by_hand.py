import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import right, wrong


def blocks(images, size):
    return images.unfold(2, size, size).unfold(3, size, size).flatten(4)


@wrong("blocks", says="pool")
def the_built_in(images, size):
    return nn.MaxPool2d(size)(images)


@wrong("blocks", says="means")
def averages(images, size):
    return blocks(images, size).mean(-1)


@wrong("blocks", says="start from zero")
def starts_from_zero(images, size):
    best = torch.zeros_like(blocks(images, size)[..., 0])
    for values in blocks(images, size).unbind(-1):
        best = torch.maximum(best, values)
    return best


@wrong("blocks", says="square of neighbours")
def runs_in_memory(images, size):
    n, c, h, w = blocks(images, size).shape[:4]
    return images[..., : h * size, : w * size].reshape(n, c, h, w, -1).amax(-1)


@wrong("other_sizes", says="step between blocks")
def always_steps_by_two(images, size):
    return images.unfold(2, size, 2).unfold(3, size, 2).amax((4, 5))


@wrong("ragged_edges", says="left over")
def needs_whole_blocks(images, size):
    n, c, h, w = images.shape
    return images.view(n, c, h // size, size, w // size, size).amax((3, 5))


@wrong("ragged_edges", says="stick out")
def keeps_partial_blocks(images, size):
    h, w = images.shape[2:]
    return blocks(F.pad(images, (0, -w % size, 0, -h % size), value=-torch.inf), size).amax(-1)


@wrong("gradients", says="graph is cut")
def detached(images, size):
    return blocks(images.detach(), size).amax(-1)


@wrong("ragged_edges", says="left over")
def negative_crop(images, size):
    rows, columns = images.shape[2] % size, images.shape[3] % size
    return blocks(images[..., :-rows, :-columns] if rows or columns else images, size).amax(-1)


@wrong("unusual_inputs", says="fixed number")
def starts_from_minus_1e9(images, size):
    return blocks(images, size).amax(-1).clamp(min=-1e9)


@right
def sorted_blocks(images, size):
    return blocks(images, size).sort().values[..., -1]


@right
def loop_over_blocks(images, size):
    n, c, h, w = images.shape
    out = images.new_empty(n, c, h // size, w // size)
    for i in range(h // size):
        for j in range(w // size):
            block = images[:, :, i * size : (i + 1) * size, j * size : (j + 1) * size]
            out[:, :, i, j] = block.flatten(2).max(2).values
    return out
