"""Makes all of a training exercise's runs in one round trip, and judges the special ones."""

import torch

from torchgrade.grader import fail, likely

from .descent import Problem
from .probes import is_unchanged
from .tagging import LR, STEPS, standardised_jets

JETS = "jets"
REMEMBERS = "The list outlives the call: is it made outside the function, or as a default argument?"
EVERY_STEP = "The loop must take and record every step as it is, even when the loss stands still."
NO_EXTRAS = "The loop clips, stops or adapts, keeps an earlier rate, or its softmax overflows."
ALL_ROWS = "The steps leave rows out, or use something that an earlier call left behind."


def train_each(function, runs, skip_errors):
    """Runs that can train the same objects do so, as a second call in a notebook would."""
    built, seen, histories = {}, {}, []
    for name, (build, starts, x, y, lr, steps) in runs.items():
        if (kind := (build, starts[0].shape)) not in built:
            built[kind] = build(function, starts)
        parameters, train = built[kind]
        for parameter, start in zip(parameters, starts, strict=True):
            parameter.data, parameter.grad = start.clone(), None
        data = x.clone(), y.clone()
        try:
            losses = train(*data, lr, steps)
        except Exception:
            if skip_errors:
                continue
            raise
        seen[name] = {
            "parameters": [parameter.data for parameter in parameters],
            "losses": list(losses) if isinstance(losses, list) else None,
            "old_list": isinstance(losses, list) and any(losses is old for old in histories),
            "data_unchanged": all(map(is_unchanged, data, (x, y))),
        }
        histories.append(losses)
    return seen


def observe(answer, table, *names):
    """Runs that raised are made again apart, so that the error fails only the check that asks."""
    runs = {name: problem.arguments for name, (problem, _) in table.items()}
    seen = answer.shared(train_each, runs, skip_errors=True)
    if not seen.keys() >= set(names):
        seen = answer.probe(train_each, {name: runs[name] for name in names}, skip_errors=False)
    return [seen[name] for name in names]


def special_runs(build, forward, layout):
    """By name: a problem for one layer, and the likely cause of a failure.

    `layout` turns a (D, C) weight into the one that `build` holds.
    """

    def problem(weights, x, y, lr, steps):
        return Problem(build, forward, [layout(weights), torch.zeros(2)], x, y, lr, steps)

    start, (jets, labels, _, _) = torch.tensor([[0.005, -0.005]]), standardised_jets()
    # The loss of this row is nearly 0, and its gradient is not.
    fitted = torch.tensor([[1e3]]), torch.tensor([0])
    # Every softmax here is saturated, so the loss leaps about without magnifying rounding errors.
    # The first row is larger, or the leaps could cancel and leave little but those errors.
    sizes = torch.tensor([[1.5], [1.0], [1.0]]) + 0.1 * torch.rand(3, 1)
    huge = 2e4 * sizes, torch.tensor([0, 1, 1])
    return {
        JETS: (problem(torch.zeros(jets.shape[1], 2), jets, labels, LR, STEPS), ALL_ROWS),
        "one row and a rate of 0": (problem(start, *fitted, lr=0.0, steps=5), EVERY_STEP),
        "large features and a rising loss": (problem(start, *huge, lr=2.0, steps=3), NO_EXTRAS),
    }


def assert_special_runs(answer, table):
    _, *names = table
    with (
        likely("A frozen or unused parameter has None for a gradient.", when="NoneType"),
        likely("An earlier call left autograd switched off.", when="require grad"),
        likely("The loop assumes something about the model, the data or an earlier call."),
    ):
        results = observe(answer, table, *names)
    for name, seen in zip(names, results, strict=True):
        problem, cause = table[name]
        if seen["old_list"] or len(seen["losses"] or ()) > problem.steps + 1:
            fail("A later call shares its list of losses with an earlier one.", REMEMBERS)
        problem.assert_followed(seen, name, cause)
