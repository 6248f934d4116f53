import math
from itertools import permutations

import torch

from torchgrade.grader import builds_on, fail, on_cpu, side_promise, weight

pytestmark = on_cpu

# The winner is "mild", which no other measure favours: not its name, length, start or lowest loss.
RUNS = {"bold": [1.0, 0.0, 0.5, 0.7, 3.0], "shy": [9.0, 2.5], "mild": [5.0, 6.0, 8.0, 2.0]}


def stand_in(histories):
    last = torch.tensor([losses[-1] for losses in histories.values()], dtype=torch.float64)
    return list(histories)[last.nan_to_num(math.inf, math.inf).argmin()]


def pick_from_each(best_run, cases):
    return [best_run(case) for case in cases], cases


def in_every_order(histories):
    return [dict(order) for order in permutations(histories.items())]


def assert_picks(answer, cases, winner, cause):
    for case, got in zip(cases, answer.probe(pick_from_each, cases)[0], strict=True):
        assert isinstance(got, str), "The result should be the name of a run."
        if got != winner:
            fail(f"It picked `{got}` from `{case}`.", cause)


@weight(2)
def test_lowest_last_loss(answer):
    """Picks the run whose last loss is lowest"""
    cases = [*in_every_order(RUNS), {"mild": [7e12]}, {"shy": [1e-5], "mild": [0.0], "bold": [0.2]}]
    assert_picks(answer, cases, "mild", "Only each run's last loss counts, and the lowest wins.")


@weight(2)
@builds_on(test_lowest_last_loss)
def test_diverged_runs(answer):
    """Never picks a run that ends in `nan` or `inf`"""
    runs = {"a": [0.1, math.nan], "b": [0.2, math.inf], "c": [math.inf, 4.0], "d": [9.0, 5.0]}
    cause = "A diverged run upset the choice. Every comparison with `nan` is false, even `==`."
    assert_picks(answer, in_every_order(runs), "c", cause)


@side_promise
def test_argument_unchanged(answer):
    """Leaves `histories` unchanged"""
    cases = [{"b": [3.0, math.nan], **RUNS}]
    assert repr(answer.probe(pick_from_each, cases)[1]) == repr(cases), (
        "`histories` was changed: a run or a loss was removed, replaced or moved."
    )
