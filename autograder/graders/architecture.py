"""Judge a network by what it computes, never by how its code is laid out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from math import prod
from typing import Any

import torch
from torch import Tensor

from torchgrade.grader import assert_tensor, fail, is_close, likely

from .arrangements import Shape, arrangements
from .network_probes import (
    reached_by_gradients,
    run_with_random_parameters,
    take_inventory,
)

Forward = Callable[[Tensor, list[Tensor]], Tensor]

ARRANGEMENTS_TO_DIAGNOSE = 16
UNREGISTERED = (
    "A layer is missing, used twice, or not registered: PyTorch overlooks plain lists, local "
    "names, and any tensor that is not an `nn.Parameter`."
)
NOT_A_TENSOR = "Does `forward` return one tensor?"
BATCH_AXIS = "The batch axis is flattened, fixed or squeezed away, or a layer has the wrong size."
MISFIT = "Each layer's input size must be the size that the step before it gives."


@dataclass(frozen=True)
class Design:
    """A constructor call, and the network that it should build."""

    item: Shape  # of one input, without the batch axis
    shapes: Sequence[Shape]  # of the parameters, as `forwards` take them
    forwards: Sequence[Forward]  # any one of them is right
    lookalikes: Sequence[tuple[str, Forward]] = ()
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    rival: tuple[Any, ...] | None = None  # arguments of a model that is built after this one
    scalar: float = 1.3  # the value that a parameter of one number is given

    def batch(self, size: int) -> Tensor:
        return torch.randn(size, *self.item)

    def probe(self, answer: Any, probe: Callable[..., Any], *args: Any) -> Any:
        with likely(MISFIT, when="shape"), likely(NOT_A_TENSOR, when="attribute 'requires_grad'"):
            return answer.probe(probe, (self.args, self.kwargs), *args)


def assert_parameters(answer: Any, design: Design, device: Any) -> dict[str, Any]:
    """The model registers the design's parameters, and only those. Gives the inventory."""
    found = design.probe(answer, take_inventory, design.batch(1), device)
    assert found is not None, "The model is not an `nn.Module`."
    assert not found["made_in_forward"], (
        "Calling the model gave it new parameters, which no optimizer would know of. "
        "Is a layer built in `forward`?"
    )
    assert not found["shared"], (
        "Two models hold the very same parameters. Are the layers kept on the class, or in a "
        "default argument?"
    )
    assert not found["arguments_changed"], "Building the model changed the list that it was given."
    _assert_sizes(found["shapes"], design)
    assert any(low < high for low, high in found["ranges"]), (
        "Every weight starts at the same value, so all the units of a layer would stay identical."
    )
    return found


def assert_output_shapes(outputs: Sequence[Any], batches: Sequence[Tensor], width: int) -> None:
    for x, output in zip(batches, outputs, strict=True):
        assert_tensor(output, NOT_A_TENSOR)
        if (shape := tuple(output.shape)) != (len(x), width):
            fail(f"A batch of {len(x)} gave shape {shape}, not {(len(x), width)}.", BATCH_AXIS)


def assert_trainable(answer: Any, design: Design, device: Any) -> None:
    with likely("An in-place step overwrote a value that the gradient needs.", when="inplace"):
        reached, in_eval = design.probe(answer, reached_by_gradients, design.batch(1), device)
    assert reached, f"The model has no parameters. {UNREGISTERED}"
    if not all(reached):
        fail(
            f"{reached.count(False)} of the {len(reached)} parameter tensors got no gradient.",
            "A layer is frozen or never called, or the graph is cut after it.",
        )
    assert in_eval, "In eval mode the graph is cut. Switching gradients off is the caller's job."


def assert_computes(
    answer: Any, design: Design, batches: list[Tensor], modes: list[bool], device: Any
) -> None:
    """Each batch, in its mode (True for training), gives what the design does."""
    run = design.probe(
        answer, run_with_random_parameters, design.rival, design.scalar, batches, modes, device
    )
    assert_run(run, design, batches, modes)


def assert_run(
    run: dict[str, Any], design: Design, batches: list[Tensor], modes: list[bool]
) -> None:
    """Judges what `run_with_random_parameters` gave."""
    _assert_sizes([tuple(p.shape) for p in run["parameters"]], design)
    for output in (*run["outputs"], run["first_again"]):
        assert_tensor(output, NOT_A_TENSOR)
        assert_tensor(output, "The result is cast to another type.", dtype=torch.float32)
    assert not run["input_changed"], "`forward` changes its input in place."
    assert _agree(run["first_again"], run["outputs"][0]) or run["outputs"][0].isnan().any(), (
        f"In {_mode(modes[0])} mode, where nothing should be random, the same batch gave two "
        "different outputs. Is dropout active when it should not be, or a layer built in `forward`?"
    )
    parameters = [parameter.double() for parameter in run["parameters"]]
    cases = [(x.double(), output) for x, output in zip(batches, run["outputs"], strict=True)]
    furthest = 0
    for forward in design.forwards:
        for weights in arrangements(parameters, design.shapes):
            wrong = (n for n, (x, got) in enumerate(cases) if not _agree(got, forward(x, weights)))
            if (first_wrong := next(wrong, None)) is None:
                return
            furthest = max(furthest, first_wrong)
    x, got = cases[furthest]
    observed = "The output is not what the stated layers compute from your model's own parameters"
    if furthest:  # some batches were right, so what sets this one apart is a clue
        observed += (
            f", in {_mode(modes[furthest])} mode, for a batch of {len(x)} "
            f"with values up to {x.abs().max():.0f}"
        )
    fail(f"{observed}.", _likely_cause(design, parameters, x, got))


def _likely_cause(design: Design, parameters: list[Tensor], x: Tensor, got: Tensor) -> str:
    if not got.isfinite().all():
        return (
            "The output holds infinity or NaN. Is the logarithm of a tiny number taken, or one "
            "maximum used for the whole batch?"
        )
    for weights in islice(arrangements(parameters, design.shapes), ARRANGEMENTS_TO_DIAGNOSE):
        for cause, forward in design.lookalikes:
            if _agree(got, forward(x, weights)):
                return cause
    return "A step is missing, extra or out of order, or a reshape mixes up the axes."


def _assert_sizes(shapes: Sequence[Shape], design: Design) -> None:
    got, want = (Counter(map(prod, some)) for some in (shapes, design.shapes))
    if got == want:
        return
    missing, extra = want - got, got - want
    biases = Counter(shape[0] for shape in design.shapes if len(shape) == 1)
    if missing and extra:
        cause = "A layer has the wrong size."
    elif extra:
        cause = "There is a layer too many, or one of a kind that was not asked for."
    elif missing <= biases and _matrices(shapes) == _matrices(design.shapes):
        cause = "A layer has no bias."
    else:
        cause = UNREGISTERED
    fail(
        f"`parameters()` holds {sum(got.elements()):,} numbers in {len(shapes)} tensors, "
        f"not {sum(want.elements()):,} in {len(design.shapes)}.",
        cause,
    )


def _matrices(shapes: Sequence[Shape]) -> int:
    return sum(prod(shape) > max(shape, default=1) for shape in shapes)


def _agree(got: Tensor, want: Tensor) -> bool:
    # Rounding errors follow the size of the sums, not that of each output.
    return is_close(got, want, rtol=0, atol=1e-4 * max(1.0, want.abs().max().item()))


def _mode(training: bool) -> str:
    return "training" if training else "eval"
