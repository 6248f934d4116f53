"""A notebook as a program, and which of its statements each answer needs."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from torchgrade.lab import Lab
from torchgrade.reading.notebook import Cell
from torchgrade.reading.statements import EVERY_NAME, Statement, parse_cell, refuse_too_many

Selection = tuple[int, ...]  # positions in `Program.steps`, in running order
RESTORED = 0  # the cell number of the lab's own statements that the notebook has lost
LONGEST_PROSE_ANSWER = 50_000


@dataclass(frozen=True)
class Step:
    cell: int  # counted from 1, over cells of every kind
    statement: Statement
    is_given: bool = False


class Program:
    """The statements of a notebook in order, without the set-up and untouched stubs."""

    def __init__(self, lab: Lab, cells: Sequence[Cell]) -> None:
        self.setup = lab.setup
        self.answers = tuple(exercise.id for exercise in lab.exercises)
        self._set_up = {name for one in _statements([lab.setup]) for name in one.binds}
        self.steps = _steps(lab, cells)
        self._binders = defaultdict(list)
        for position, step in enumerate(self.steps):
            for name in step.statement.binds:
                self._binders[name].append(position)

    def definitions(self, name: str) -> list[int]:
        """The student's steps that bind `name`."""
        return [at for at in self._binders[name] if not self.steps[at].is_given]

    def mentions(self, name: str) -> bool:
        return any(name in step.statement.source for step in self.steps if not step.is_given)

    @cached_property
    def needed(self) -> Selection:
        """What the answers refer to, directly or not."""
        return self._with_needs(self._roots(self.answers))

    @cached_property
    def everything(self) -> Selection:
        """All that the student typed, for effects that no name shows."""
        return self._with_needs(at for at, step in enumerate(self.steps) if not step.is_given)

    def needs(self, answer: str) -> Selection:
        return self._with_needs(self._roots([answer]))

    def calls(self, answer: str) -> list[str]:
        """The other answers that this one refers to."""
        used = {name for at in self.needs(answer) for name in self.steps[at].statement.uses}
        return [name for name in self.answers if name in used and name != answer]

    def refers_to(self, pattern: str, answer: str) -> bool:
        """Whether the pattern occurs in the answer, or in code that it needs."""
        return any(re.search(pattern, self.steps[at].statement.source) for at in self.needs(answer))

    def cell_of(self, answer: str) -> int | None:
        """The cell whose definition counts."""
        own = [at for at in self.definitions(answer) if answer not in self.shadowings.get(at, ())]
        return self.steps[own[-1]].cell if own else None

    def before_reuse(self, answer: str) -> Selection | None:
        """The answer as its own cell left it, if later cells reuse a name that it relies on."""
        if not (cell := self.cell_of(answer)):
            return None
        needs = self.needs(answer)
        early = tuple(at for at in needs if self.steps[at].cell <= cell)
        in_use = {*self._bound(early), *self._set_up, *vars(builtins), EVERY_NAME} - {answer}
        return early if self._bound(needs[len(early) :]) & in_use else None

    @cached_property
    def shadowings(self) -> dict[int, list[str]]:
        """By step, the answers that it would replace with a library's own, or with a result."""
        found, answers, own = {}, set[str](), set[str]()
        for at, statement in enumerate(step.statement for step in self.steps):
            hidden = answers if EVERY_NAME in statement.binds else answers & statement.binds
            if statement.holds_code or statement.uses & own:
                own |= statement.binds
                hidden = {name for name in hidden if statement.is_a_call_of(name)}
            if hidden:
                found[at] = sorted(hidden)
            answers |= {statement.defines}.intersection(self.answers)
        return found

    def _bound(self, selection: Selection) -> set[str]:
        return {name for at in selection for name in self.steps[at].statement.binds}

    def _roots(self, names: Iterable[str]) -> list[int]:
        return [at for name in (*names, EVERY_NAME) for at in self.definitions(name)]

    def _with_needs(self, roots: Iterable[int]) -> Selection:
        chosen = set(roots)
        waiting, seen = list(chosen), set[str]()
        while waiting:
            names = self.steps[waiting.pop()].statement.uses - seen
            seen |= names
            sources = {at for name in names for at in self._sources(name)} - chosen
            chosen |= sources
            waiting += sources
        return tuple(sorted(chosen))

    def _sources(self, name: str) -> list[int]:
        """The steps that give `name` its value. A demo never overrides the student."""
        own = self.definitions(name)
        if name in self._set_up or name in self.answers:
            return own
        return [at for at in self._binders[name] if not own or at < own[0]] + own


def _steps(lab: Lab, cells: Sequence[Cell]) -> list[Step]:
    answers = {exercise.id for exercise in lab.exercises}
    stubs = _statements(exercise.stub for exercise in lab.exercises)
    given = {one.shape: one for one in _statements(lab.given) + stubs if not one.binds & answers}
    skipped = {one.shape for one in _statements([lab.setup])}
    skipped |= {one.shape for one in stubs if one.binds & answers}

    counted = 0

    def steps_in(number: int, cell: Cell) -> list[Step]:
        nonlocal counted
        statements = parse_cell(cell.source).statements
        refuse_too_many(counted := counted + len(statements))
        return [
            Step(number, one, one.shape in given)
            for one in statements
            if one.shape not in skipped and not (one.is_unfinished and one.defines in answers)
        ]

    numbered = list(enumerate(cells, 1))
    steps = [step for at, cell in numbered if cell.kind == "code" for step in steps_in(at, cell)]
    unanswered = answers.difference(*(s.statement.binds for s in steps if s.statement.holds_code))
    for number, cell in numbered:
        if cell.kind != "code" and _may_define(cell.source, unanswered):
            steps += steps_in(number, cell)
    present = skipped | {step.statement.shape for step in steps}
    steps += [Step(RESTORED, one, True) for shape, one in given.items() if shape not in present]
    return sorted(steps, key=lambda step: step.cell)


def _may_define(text: str, names: set[str]) -> bool:
    """Whether a Markdown or raw cell could be an answer cell whose type was changed."""
    headers = (f"{keyword} {name}" for name in names for keyword in ("def", "class"))
    return len(text) < LONGEST_PROSE_ANSWER and any(header in text for header in headers)


def _statements(sources: Iterable[str]) -> list[Statement]:
    return [one for source in sources for one in parse_cell(source).statements]
