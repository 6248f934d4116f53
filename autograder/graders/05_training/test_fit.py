"""Two runs feed most checks. Records are judged against the steps that the answer really took,
so that a fault in the updates does not cost the bookkeeping marks too."""

import torch
import torch.nn.functional as F

from torchgrade.grader import builds_on, fail, once, side_promise, weight

from ..loop_checks import (
    assert_accuracy,
    assert_eval_mode,
    assert_loss,
    assert_no_graph,
    assert_plain,
    assert_sample_mean,
    assert_stepped,
    assert_train_mode,
    draw_problem,
    in_batches,
    loss_on,
    steps_of,
)
from ..loops import Toy, unusual_loss
from ..odd_batches import Picky
from ..odd_checks import (
    assert_history,
    assert_measured_accuracy,
    loader_cases,
    long_run,
    loss_cases,
    outcomes,
    score_cases,
)

KEYS = ("train_loss", "valid_loss", "valid_accuracy")
TRAIN, VALID = list(range(14)), list(range(14, 27))
EPOCHS, LR, MOMENTUM = 3, 0.2, 0.8
# The awkward run's loaders yield these positions only, and end on batches of one.
TRAIN_PART, VALID_PART = [12, 3, 7, 0, 9, 4, 13, 6, 1], [8, 0, 11, 5, 2, 12, 7]


@once
def problem():
    return draw_problem(27, misses=[0, 3, 4, 7, 8, 12, 13, 15, 19, 20, 22, 25])


def ordinary_fit(fit, problem, device):
    passes = []
    model = Toy(problem.weights, passes.append).to(device)
    train = problem.loader(TRAIN, device, batch_size=6, shuffle=True)
    valid = problem.loader(VALID, device, batch_size=8)
    optimizer = torch.optim.SGD(model.parameters(), lr=LR)
    history = fit(model, train, valid, F.cross_entropy, optimizer, EPOCHS)
    return {"histories": [history], "passes": passes, "weights": model.flat_weights()}


def awkward_fit(fit, problem, device):
    """Two calls in a row, in the wrong mode, with an optimizer that has state."""
    passes = []
    model = Toy(problem.weights, passes.append).to(device)
    train = problem.loader(TRAIN, device, batch_size=4, sampler=TRAIN_PART)
    valid = problem.loader(VALID, device, batch_size=6, sampler=VALID_PART)
    optimizer = torch.optim.SGD(model.parameters(), lr=LR, momentum=MOMENTUM)
    histories = [fit(model.eval(), train, valid, unusual_loss, optimizer, n) for n in (2, 1)]
    return {"histories": histories, "passes": passes, "weights": model.flat_weights()}


def fit_case(fit, case):
    model, loader = Picky(case, training=True), case.loader()
    optimizer = case.optimizer(model.parameters())
    history = fit(model, loader, loader, case.loss_fn, optimizer, case.epochs)
    return {"histories": [history], "weight": model.weight.item()}


def ordinary(answer):
    return answer.shared(ordinary_fit, problem(), answer.device)


def awkward(answer):
    return answer.shared(awkward_fit, problem(), answer.device)


def epochs_of(run):
    steps = steps_of(run["passes"])
    if len(steps) % EPOCHS:
        fail(f"{len(steps)} steps were taken in {EPOCHS} epochs.", "An epoch is missing or cut.")
    return in_batches(steps, len(steps) // EPOCHS)


def records_of(run, lengths, cause="There should be one record for each epoch of this call."):
    for history, length in zip(run["histories"], lengths, strict=True):
        if not isinstance(history, list | tuple) or not all(isinstance(r, dict) for r in history):
            fail("The result is not a list of dicts.", "It should hold a dict for each epoch.")
        if len(history) != length:
            fail(f"A call with epochs={length} returned {len(history)} records.", cause)
    records = [record for history in run["histories"] for record in history]
    for key in KEYS:
        if any(key not in record for record in records):
            fail(f"A record has no key {key!r}.", "The keys must be spelt as in the statement.")
    return records


def assert_updates(run, *recipe):
    steps = steps_of(run["passes"])
    starts = range(0, len(steps), max(len(steps) // EPOCHS, 1))
    batches = [step["rows"] for step in steps]
    assert_stepped(run["weights"], problem(), batches, *recipe, epoch_starts=starts)


def assert_train_losses(run, records, loss_fn):
    total, count = 0.0, 0
    for record, steps in zip(records, epochs_of(run), strict=True):
        means = [loss_on(problem(), step["weights"], step["rows"], loss_fn) for step in steps]
        sizes = [len(step["rows"]) for step in steps]
        total += sum(mean * size for mean, size in zip(means, sizes, strict=True))
        count += sum(sizes)
        also = {"The totals run on from one epoch into the next.": total / count}
        if record is records[0] and record == records[-1]:
            also["Every epoch has the same record: is one dict reused?"] = record["train_loss"]
        options = {"dataset_size": len(TRAIN), "also": also}
        assert_sample_mean(record["train_loss"], means, sizes, "`train_loss`", **options)


def assert_validation(run, records, batches, loss_fn):
    toy, rows = problem(), sum(batches, [])
    states = [*(steps[0]["weights"] for steps in epochs_of(run)), run["weights"]]
    for record, before, after in zip(records, states[:-1], states[1:], strict=True):
        also = {
            "It was measured before the epoch's training.": loss_on(toy, before, rows, loss_fn),
            "It was measured on the training data.": loss_on(toy, after, TRAIN, loss_fn),
        }
        loss, accuracy, size = record["valid_loss"], record["valid_accuracy"], len(VALID)
        assert_loss(
            loss, toy, after, batches, loss_fn, "`valid_loss`", dataset_size=size, also=also
        )
        assert_accuracy(accuracy, toy, after, batches, "`valid_accuracy`", dataset_size=size)


@weight(4)
def test_updates(answer):
    """Each step follows its own batch's gradient"""
    assert_updates(ordinary(answer), F.cross_entropy, LR)


@weight(2)
def test_given_optimizer(answer):
    """Uses the given loss and optimizer, whose state lasts across epochs and calls"""
    assert_updates(awkward(answer), unusual_loss, LR, MOMENTUM)


@weight(2)
def test_every_batch(answer):
    """Steps on every batch that the loader yields, afresh in each epoch"""
    batches = [step["rows"] for step in steps_of(awkward(answer)["passes"])]
    want = in_batches(TRAIN_PART, 4)
    assert batches != want[:-1] * EPOCHS, "The short last batch is never trained on."
    assert set(sum(batches, [])).isdisjoint(VALID), "The model was trained on validation data."
    if batches != want * EPOCHS:
        fail(
            f"Three epochs of {len(want)} batches led to {len(batches)} steps.",
            "The steps should be on the training loader's own batches, once in each epoch.",
        )
    orders = [[step["rows"] for step in steps] for steps in epochs_of(ordinary(answer))]
    assert all(sorted(sum(order, [])) == TRAIN for order in orders), (
        "With a loader that shuffles, some samples were left out of an epoch or used twice."
    )
    assert orders[0] != orders[1] != orders[2], (
        "A loader that shuffles gave the same batches in two epochs: it was shuffled only once."
    )


@weight(2)
@side_promise
def test_train_mode(answer):
    """Trains in train mode in every epoch, whatever mode the model came in"""
    assert_train_mode(ordinary(answer)["passes"])
    assert_train_mode(awkward(answer)["passes"])


@weight(2)
@side_promise
def test_validation_mode(answer):
    """Validates in eval mode with gradients off"""
    for run in (ordinary(answer), awkward(answer)):
        passes = [one for one in run["passes"] if one["rows"][0] in VALID]
        assert_eval_mode(passes)
        assert_no_graph(passes)


@side_promise
def test_records(answer):
    """Returns a dict of plain numbers for each epoch of the call"""
    records = records_of(ordinary(answer), [EPOCHS])
    for record in records + records_of(awkward(answer), [2, 1]):
        for key in KEYS:
            assert_plain(record[key], f"`{key}`")


@weight(3)
def test_train_loss(answer):
    """`train_loss` is the mean over samples of the losses stepped on"""
    run = ordinary(answer)
    assert_train_losses(run, records_of(run, [EPOCHS]), F.cross_entropy)
    run = awkward(answer)
    assert_train_losses(run, records_of(run, [2, 1]), unusual_loss)


@weight(3)
def test_validation_values(answer):
    """`valid_loss` and `valid_accuracy` are those at the end of each epoch"""
    run = ordinary(answer)
    assert_validation(run, records_of(run, [EPOCHS]), in_batches(VALID, 8), F.cross_entropy)
    run, batches = awkward(answer), in_batches([VALID[at] for at in VALID_PART], 6)
    assert_validation(run, records_of(run, [2, 1]), batches, unusual_loss)


@builds_on(
    test_updates,
    test_given_optimizer,
    test_every_batch,
    test_train_mode,
    test_validation_mode,
    test_train_loss,
    test_validation_values,
)
def test_unusual_runs(answer):
    """Runs the same plain loop on any batches and losses, however long it runs"""
    cases = [*loader_cases(), *loss_cases(), score_cases()[0], long_run()]
    for case, run in outcomes(answer, fit_case, cases):
        records = records_of(run, [case.epochs], case.cause)
        assert_history(records, run["weight"], case)
        for record in records:
            assert_measured_accuracy(record["valid_accuracy"], case, "`valid_accuracy`")
