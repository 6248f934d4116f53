"""Which of a model's parameters is which layer's, whatever their order and layout."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from math import prod

from torch import Tensor

Shape = tuple[int, ...]


def arrangements(parameters: Sequence[Tensor], shapes: Sequence[Shape]) -> Iterator[list[Tensor]]:
    """Every way to read `parameters` as tensors of `shapes`; the order as declared comes first."""
    if not shapes:
        yield []
        return
    for index, parameter in enumerate(parameters):
        others = [*parameters[:index], *parameters[index + 1 :]]
        for reading in _readings(parameter, shapes[0]):
            for rest in arrangements(others, shapes[1:]):
                yield [reading, *rest]


def _readings(stored: Tensor, shape: Shape) -> Iterator[Tensor]:
    if stored.numel() != prod(shape):
        return
    stored, core = stored.squeeze(), tuple(size for size in shape if size > 1)
    if len(core) < 2:
        if stored.ndim < 2:
            yield stored.reshape(shape)
        return
    for order in permutations(range(stored.ndim)):
        turned = stored.permute(order)
        # A kernel may be stored as a matrix, and a matrix as a kernel.
        if turned.shape == core or (turned.ndim != len(core) and len(turned) == core[0]):
            yield turned.reshape(shape)
