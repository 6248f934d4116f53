from torchgrade.grader import builds_on, likely, once, side_promise, weight

from ..loop_checks import (
    assert_accuracy,
    assert_eval_mode,
    assert_no_device_fault,
    assert_no_graph,
    assert_plain,
    draw_problem,
    in_batches,
    linear,
    pair_of,
)
from ..loops import Toy, device_faults
from ..odd_batches import Picky
from ..odd_checks import assert_measured_accuracy, loader_cases, outcomes, score_cases

NAMES = "`(train_accuracy, test_accuracy)`"
TRAIN, TEST = list(range(20)), list(range(20, 32))
STALE = "The predictions are compared with labels left over from another batch."


@once
def problem():
    while True:
        toy = draw_problem(32, misses=[2, 9, 17, 21, 22, 25, 26, 31])
        if stale_hits(toy) != 7:  # or stale labels would give the right count by luck
            return toy


def stale_hits(toy):
    predicted = linear(toy.weights, toy.x[TEST]).argmax(1)
    return (predicted.view(-1, 4) == toy.y[TRAIN[-4:]]).sum().item()


def compare(compare_accuracy, problem, device, train_options, test_options):
    passes = []
    model = Toy(problem.weights, passes.append).to(device)
    train_loader = problem.loader(TRAIN, device, **train_options)
    test_loader = problem.loader(TEST, device, **test_options)
    return {"result": compare_accuracy(model, train_loader, test_loader), "passes": passes}


def compare_even_batches(compare_accuracy, problem, device):
    return compare(compare_accuracy, problem, device, {"batch_size": 4}, {"batch_size": 4})


def compare_case(compare_accuracy, case):
    return compare_accuracy(Picky(case, training=False), case.loader(), case.loader())


def compare_elsewhere(compare_accuracy):
    return device_faults(lambda model, loader: compare_accuracy(model, loader, loader))


def even_run(answer):
    return answer.shared(compare_even_batches, problem(), answer.device)


@weight(4)
def test_three_bugs(answer):
    """The test accuracy comes from the test set's samples, labels and count"""
    run, toy = even_run(answer), problem()
    train, test = pair_of(run["result"], NAMES)
    assert set(TEST) <= {row for one in run["passes"] for row in one["rows"]}, (
        "The model never saw some of the test samples. Which loader does the second loop read?"
    )
    hits, stale = 7, stale_hits(toy)
    also = {"The two accuracies are the other way round.": hits / len(TEST)}
    assert_accuracy(train, toy, toy.weights, in_batches(TRAIN, 4), "the first result", also=also)
    miscounted = "The count that it is divided by includes training samples."
    also = {
        STALE: stale / len(TEST),
        miscounted: hits / len(TRAIN + TEST),
        f"{STALE} {miscounted}": stale / len(TRAIN + TEST),
        "It is divided by the number of training samples.": hits / len(TRAIN),
    }
    assert_accuracy(test, toy, toy.weights, [TEST], "the test accuracy", also=also)


@weight(2)
def test_any_loaders(answer):
    """Is right with short batches, and with loaders that yield part of their data"""
    train_rows, test_rows = [19, 2, 9, 4, 17, 0, 7], [11, 0, 3, 5, 8, 7, 1, 4, 6]
    train_options = {"batch_size": 3, "sampler": train_rows}
    test_options = {"batch_size": 7, "sampler": test_rows}
    with likely(STALE, when="size"):
        run = answer.probe(compare, problem(), answer.device, train_options, test_options)
    toy, (train, test) = problem(), pair_of(run["result"], NAMES)
    batches = in_batches(train_rows, 3)
    assert_accuracy(train, toy, toy.weights, batches, "the first result", dataset_size=len(TRAIN))
    batches = in_batches([TEST[row] for row in test_rows], 7)
    assert_accuracy(test, toy, toy.weights, batches, "the test accuracy", dataset_size=len(TEST))


@side_promise
def test_keeps_what_was_right(answer):
    """Still gives plain numbers, in eval mode, with gradients off, on the model's device"""
    run = even_run(answer)
    for accuracy in pair_of(run["result"], NAMES):
        assert_plain(accuracy, "an accuracy")
    assert_eval_mode(run["passes"])
    assert_no_graph(run["passes"])
    assert_no_device_fault(answer.probe(compare_elsewhere))


@builds_on(test_three_bugs, test_any_loaders, test_keeps_what_was_right)
def test_unusual_batches(answer):
    """Is exact on any batches and scores"""
    for case, result in outcomes(answer, compare_case, loader_cases() + score_cases()):
        for accuracy in pair_of(result, NAMES):
            assert_measured_accuracy(accuracy, case, "an accuracy")
