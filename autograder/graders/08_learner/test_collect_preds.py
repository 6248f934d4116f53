import math

import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from torchgrade.grader import (
    assert_close,
    assert_tensor,
    builds_on,
    fail,
    likely,
    once,
    side_promise,
    weight,
)

from ..loop_checks import (
    assert_eval_mode,
    assert_left_alone,
    assert_no_device_fault,
    assert_no_graph,
    draw_problem,
    linear,
    pair_of,
)
from ..loops import Toy, device_faults
from ..odd_batches import Case, inner_layers
from ..odd_checks import DROPPED, MIXED_MODES, outcomes

NAMES = "`(preds, targets)`"
YIELDED = [10, 3, 7, 0, 9, 4, 11, 6, 1]
JOINING = "The batches should be joined along the batch axis, and nothing else changed."


def stand_in(model, loader):
    place = next(model.eval().parameters()).device
    with torch.no_grad():
        pairs = [(model(x.to(place)), y) for x, y in loader]
    return tuple(torch.cat(part).cpu() for part in zip(*pairs, strict=True))


@once
def problem():
    return draw_problem(12, misses=range(0, 12, 2))


@once
def unusual_cases():
    exact = "Every value should come back exactly as it was, in its own dtype."
    extremes = torch.tensor([math.nan, math.inf, -1e300, 1e-300, 1 / 3], dtype=torch.float64)
    rows, many = torch.arange(5), torch.arange(3000, dtype=torch.int32)
    return [
        Case(exact, extremes, extremes.flip(0), (2, 3)),
        Case(exact, rows + 2**60, rows > 2, (5,)),
        Case(exact, rows.half().view(5, 1, 1, 1), rows.to(torch.uint8), (1, 4)),
        Case("Every batch counts, however many and large.", many, many, (*[1] * 101, 2899)),
        Case(DROPPED, rows.float(), rows, (2, 2)),
        Case(MIXED_MODES, rows[:1].float(), rows[:1], (1,), mixed_modes=True),
    ]


class Through(nn.Module):
    """Its output is its input, unless an inner layer is in train mode."""

    def __init__(self, mixed_modes):
        super().__init__()
        self.frozen = nn.Parameter(torch.ones(()), requires_grad=False)
        self.training, self.block = False, inner_layers() if mixed_modes else ()

    def forward(self, x):
        return x + 1 if any(layer.training for layer in self.block) else x


def collect_case(collect_preds, case):
    model = Through(case.mixed_modes)
    return collect_preds(model, case.loader()), model.frozen.requires_grad


def collect_part(collect_preds, problem, device):
    passes = []
    model = Toy(problem.weights, passes.append).to(device)
    result = collect_preds(
        model, problem.loader(slice(None), device, batch_size=4, sampler=YIELDED)
    )
    state = {"weights": model.flat_weights(), "can_train": model.can_train()}
    return {"result": result, "passes": passes, **state}


def collect_echoes(collect_preds, x, y, device, **options):
    """With a model whose output is its input."""
    model = nn.PReLU(init=1.0, dtype=x.dtype, device=device)
    return collect_preds(model, DataLoader(TensorDataset(x.to(device), y.to(device)), **options))


def collect_elsewhere(collect_preds):
    stayed = []

    def run(model, loader):
        stayed.extend(part.is_meta for part in collect_preds(model, loader))

    def run_with_labels_elsewhere(model, loader):
        x, y = loader.dataset.tensors
        run(nn.PReLU(), DataLoader([(x, y.to("meta"))], batch_size=None))

    device_faults(run_with_labels_elsewhere)
    return device_faults(run), any(stayed)


def part_run(answer):
    with likely(JOINING, when="size"):
        return answer.shared(collect_part, problem(), answer.device)


@weight(4)
def test_outputs_and_targets(answer):
    """Gives the raw outputs and the targets of what the loader yields, in its order"""
    preds, targets = pair_of(part_run(answer)["result"], NAMES)
    toy = problem()
    scores = linear(toy.weights, toy.x[YIELDED])
    lookalikes = {
        "These are probabilities, not the model's raw outputs.": scores.softmax(1),
        "These are classes, not the model's raw outputs.": scores.argmax(1),
        "The two results are the other way round.": toy.y[YIELDED],
        "The short last batch is missing.": scores[:-1],
        "This is the whole dataset, not what the loader yields.": linear(toy.weights, toy.x),
    }
    assert_close(preds, scores, JOINING, what="`preds`", lookalikes=lookalikes)
    assert_close(targets, toy.y[YIELDED], JOINING, what="`targets`")
    assert_tensor(targets, JOINING, dtype=torch.int64, what="`targets`")


@weight(2)
def test_any_shape_and_dtype(answer):
    """Keeps the shapes and dtypes of outputs and targets"""
    for x_shape, y_shape in [((5,), (5, 1)), ((4, 1, 3), (4, 2))]:
        x, y = torch.randn(x_shape, dtype=torch.float64), torch.randn(y_shape)
        with likely(JOINING):
            result = answer.probe(collect_echoes, x, y, answer.device, batch_size=2)
        for got, want, name in zip(
            pair_of(result, NAMES), (x, y), ("`preds`", "`targets`"), strict=True
        ):
            assert_close(got, want, JOINING, what=name)
            assert_tensor(got, JOINING, dtype=want.dtype, what=name)


@weight(2)
def test_shuffled(answer):
    """Keeps outputs and targets in step when the loader shuffles"""
    y = torch.arange(32).view(16, 2)
    result = answer.probe(collect_echoes, y.float(), y, answer.device, batch_size=8, shuffle=True)
    preds, targets = pair_of(result, NAMES)
    assert_tensor(targets, JOINING, shape=y.shape, what="`targets`")
    cause = "The rows are out of step: a loader that shuffles gives a new order at every pass."
    assert_close(preds, targets, cause, what="`preds`")


@weight(2)
@side_promise
def test_eval_mode_without_gradients(answer):
    """Runs in eval mode with gradients off, and leaves the model able to train"""
    run = part_run(answer)
    assert_eval_mode(run["passes"])
    assert_no_graph(run["passes"])
    assert_left_alone(run, problem())


@builds_on(test_outputs_and_targets, test_any_shape_and_dtype, test_eval_mode_without_gradients)
def test_unusual_batches(answer):
    """Is exact for any values, dtypes and batches"""
    for case, (result, thawed) in outcomes(answer, collect_case, unusual_cases()):
        wanted = {"`preds`": case.x, "`targets`": case.y}
        for got, (name, data) in zip(pair_of(result, NAMES), wanted.items(), strict=True):
            want = data[: sum(case.sizes)]
            assert_tensor(got, case.cause, shape=want.shape, dtype=want.dtype, what=name)
            if got.detach().numpy().tobytes() != want.numpy().tobytes():
                fail(f"The values of {name} are not those of the batches.", case.cause)
        assert not thawed, "A parameter that came frozen was left with `requires_grad` on."


@side_promise
def test_device(answer):
    """Runs on the model's device, and returns CPU tensors"""
    faults, stayed = answer.probe(collect_elsewhere)
    assert_no_device_fault(faults)
    assert not stayed, "Outputs or targets on another device were not brought to the CPU."
