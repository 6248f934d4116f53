"""What one run of `grade` did for one student."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchgrade.errors import UserError
from torchgrade.lab import Lab
from torchgrade.record.standing import Standing
from torchgrade.results import Result
from torchgrade.text import printable

Moves = dict[str, tuple[float | None, float | None]]  # autograded marks, before and after


@dataclass(frozen=True)
class Outcome:
    standing: Standing
    notes: tuple[str, ...]
    to_review: list[str]  # exercises with a check that could not judge the answer
    is_regrade: bool
    moved: Moves


def moves(lab: Lab, old: Result, new: Result) -> Moves:
    before, after = ({one.id: one.score for one in result.exercises} for result in (old, new))
    pairs = {one.id: (before.get(one.id), after.get(one.id)) for one in lab.exercises}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def refuse_errors(outcomes: Sequence[Outcome]) -> None:
    """A fault of ours must not pass for a finished run."""
    if failed := [one for one in outcomes if one.standing.status == "error"]:
        raise UserError(
            f"Grading failed for {len(failed)} of {len(outcomes)}, who have no mark until you put "
            f"it right and grade again. The first cause: {printable(' '.join(failed[0].notes))}"
        )
