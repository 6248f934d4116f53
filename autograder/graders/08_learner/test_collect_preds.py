import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from torchgrade.grader import assert_close, assert_tensor, likely, once, side_promise, weight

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


def part_run(answer, device):
    with likely(JOINING, when="size"):
        return answer.shared(collect_part, problem(), device)


@weight(4)
def test_outputs_and_targets(answer, device):
    """Gives the raw outputs and the targets of what the loader yields, in its order"""
    preds, targets = pair_of(part_run(answer, device)["result"], NAMES)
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
def test_any_shape_and_dtype(answer, device):
    """Keeps the shapes and dtypes of outputs and targets"""
    for x_shape, y_shape in [((5,), (5, 1)), ((4, 1, 3), (4, 2))]:
        x, y = torch.randn(x_shape, dtype=torch.float64), torch.randn(y_shape)
        with likely(JOINING):
            result = answer.probe(collect_echoes, x, y, device, batch_size=2)
        for got, want, name in zip(
            pair_of(result, NAMES), (x, y), ("`preds`", "`targets`"), strict=True
        ):
            assert_close(got, want, JOINING, what=name)
            assert_tensor(got, JOINING, dtype=want.dtype, what=name)


@weight(2)
def test_shuffled(answer, device):
    """Keeps outputs and targets in step when the loader shuffles"""
    y = torch.arange(32).view(16, 2)
    result = answer.probe(collect_echoes, y.float(), y, device, batch_size=8, shuffle=True)
    preds, targets = pair_of(result, NAMES)
    assert_tensor(targets, JOINING, shape=y.shape, what="`targets`")
    cause = "The rows are out of step: a loader that shuffles gives a new order at every pass."
    assert_close(preds, targets, cause, what="`preds`")


@weight(2)
@side_promise
def test_eval_mode_without_gradients(answer, device):
    """Runs in eval mode with gradients off, and leaves the model able to train"""
    run = part_run(answer, device)
    assert_eval_mode(run["passes"])
    assert_no_graph(run["passes"])
    assert_left_alone(run, problem())


@side_promise
def test_device(answer):
    """Runs on the model's device, and returns CPU tensors"""
    faults, stayed = answer.probe(collect_elsewhere)
    assert_no_device_fault(faults)
    assert not stayed, "Outputs or targets on another device were not brought to the CPU."
