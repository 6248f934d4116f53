"""What a check and a lab's progress say, apart from how it is drawn."""

from dataclasses import dataclass

from torchlabs._promises import Facts
from torchlabs._running import Outcome, State, Verdict

HIDDEN_CHECKS = "Your grade comes from hidden checks of the whole statement, on other inputs."


@dataclass(frozen=True)
class Row:
    state: State
    title: str
    note: str = ""
    facts: Facts = ()
    hint: str = ""


@dataclass(frozen=True)
class Card:
    state: State
    heading: str
    rows: tuple[Row, ...] = ()
    footer: str = ""


def check_card(verdict: Verdict) -> Card:
    name, outcomes = f"`{verdict.exercise}`", verdict.outcomes
    if all(outcome.state == "waiting" for outcome in outcomes):
        rows = tuple(Row("waiting", outcome.promise.title) for outcome in outcomes)
        return Card("waiting", f"{name} is waiting for you", rows, outcomes[0].seen)
    rows = tuple(_row(outcome, outcomes[:index]) for index, outcome in enumerate(outcomes))
    return Card(verdict.state, f"{name}: {_tally(verdict)}", rows, HIDDEN_CHECKS)


def progress_card(lab: str, verdicts: list[Verdict]) -> Card:
    done = sum(verdict.state == "kept" for verdict in verdicts)
    return Card(
        "kept" if done == len(verdicts) else "waiting",
        f"`{lab}`: {done} of {len(verdicts)} exercises pass their public checks",
        tuple(Row(one.state, f"`{one.exercise}`: {_tally(one)}") for one in verdicts),
        HIDDEN_CHECKS,
    )


def stub_card(stub: str) -> Card:
    return Card(
        "waiting",
        f"This cell needs `{stub}`, which is not written yet",
        footer="Nothing is broken. Write that answer, run its cell, and carry on from here.",
    )


def _row(outcome: Outcome, earlier: tuple[Outcome, ...]) -> Row:
    title = outcome.promise.title
    if outcome.state != "broken":
        return Row(outcome.state, title, outcome.seen)
    if any((outcome.seen, outcome.facts) == (one.seen, one.facts) for one in earlier):
        return Row("broken", title, "The same problem as above.")
    return Row("broken", title, outcome.seen, outcome.facts, outcome.promise.hint)


def _tally(verdict: Verdict) -> str:
    if verdict.state == "waiting" and not verdict.kept:
        return "not written yet"
    total = len(verdict.outcomes)
    return f"{verdict.kept} of {total} public check{'s' * (total != 1)} passed"
