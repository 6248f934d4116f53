import math
from itertools import permutations

import torch

from torchgrade.grader import (
    builds_on,
    fail,
    on_cpu,
    side_promise,
    weight,
)

from ..special_cases import (
    TINY,
)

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


@weight(3)
def test_lowest_last_loss(answer):
    """Picks the run whose last loss is lowest"""
    cases = [*in_every_order(RUNS), {"mild": [7e12]}, {"shy": [1e-5], "mild": [0.0], "bold": [0.2]}]
    assert_picks(answer, cases, "mild", "Only each run's last loss counts, and the lowest wins.")


@weight(3)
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


@builds_on(test_lowest_last_loss, test_diverged_runs)
def test_special_losses(answer):
    """Compares any losses exactly"""
    tables = {
        "Losses that are close are still different.": {"a": [1 + 1e-13], "best": [1.0]},
        TINY: {"a": [2e-300], "best": [1e-300]},
        "A huge loss is still finite.": {"a": [math.inf], "b": [2e300], "best": [1e300]},
        "A loss may be negative.": {"a": [0.0], "b": [-1.0], "best": [-2.0]},
        "Only the last loss counts.": {"a": [0.1] * 300 + [2.0], "best": [math.nan, 0.1, 1.0]},
        "Every run counts.": {**{f"run {i}": [2.0 + i] for i in range(30)}, "best": [1.0]},
    }
    cases = [(dict([*runs.items()][::step]),) for step in (1, -1) for runs in tables.values()]
    tie = {"a": [math.nan], "": [1.0], "b": [1.0], "c": [2.0]}
    *picks, tied = answer.each([*cases, (tie,)])
    for cause, got in zip(2 * list(tables), picks, strict=True):
        if got != "best":
            fail(f"It picked `{got}`, where `best` ends lower.", cause)
    assert tied in ("", "b"), "In a tie, either of the best runs should win."
