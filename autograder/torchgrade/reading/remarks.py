"""What to tell people about a notebook: the wrong lab, repairs, and why an answer is missing."""

import platform
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from torchgrade.errors import Unreadable
from torchgrade.lab import Lab
from torchgrade.reading.notebook import Cell
from torchgrade.reading.program import Program
from torchgrade.reading.statements import parse_cell

DEFINED = re.compile(r"\b(?:def|class|as)[ \t]+(\w+)|^(\w+)[ \t]*[:=]", re.MULTILINE)
MOST_CELLS_LISTED = 8


def refuse_other_work(
    lab: Lab, cells: Sequence[Cell], other_labs: Mapping[str, Sequence[str]]
) -> None:
    names = {name for cell in cells for name in _defined(cell)}

    def share(exercises: Sequence[str]) -> float:
        return len(names.intersection(exercises)) / max(len(exercises), 1)

    own = share([exercise.id for exercise in lab.exercises])
    for name, exercises in other_labs.items():
        if own <= 0.5 < share(exercises):
            raise Unreadable(f"This is a notebook of lab {name}, not of {lab.name}.")
    if lab.exercises and not own:
        raise Unreadable(
            f"The notebook holds none of the exercises of {lab.name}. "
            "It may be another lab's, or an empty one."
        )


def repairs(program: Program, cells: Sequence[Cell]) -> Iterator[str]:
    """Notes on whatever was not as released, and what was done about it."""
    yield from _on_answers(program, cells)
    yield from _on_copies(program, cells)
    yield from _on_shadowings(program)
    code = {at: parse_cell(cell.source) for at, cell in enumerate(cells, 1) if cell.kind == "code"}
    if broken := [at for at, cell in code.items() if cell.syntax_error]:
        version = platform.python_version()
        yield f"Code with a syntax error (in Python {version}) was skipped: {_listed(broken)}."
    if magic := [at for at, cell in code.items() if cell.has_magics]:
        yield f"Magics and shell commands are not run in grading: {_listed(magic)}."
    if not any(cell.grade_id for cell in cells):
        yield "The cells had lost their nbgrader metadata. The answers were found by name."


def why_missing(answer: str, cells: Sequence[Cell]) -> str:
    own = [cell for cell in cells if cell.kind == "code" and answer in _defined(cell)]
    for cell in own:
        if error := parse_cell(cell.source).syntax_error:
            return f"The cell that defines `{answer}` cannot run. It has a syntax error: {error}."
    if own:
        return f"Not attempted: `{answer}` is still the stub."
    return f"The notebook does not define `{answer}`. Was its cell deleted, or the name changed?"


def _on_answers(program: Program, cells: Sequence[Cell]) -> Iterator[str]:
    for answer in program.answers:
        steps = [program.steps[at] for at in program.definitions(answer)]
        numbers = sorted({step.cell for step in steps if step.statement.defines == answer})
        if not numbers:
            continue
        last = numbers[-1]
        homes = [at for at, cell in enumerate(cells, 1) if cell.grade_id == answer]
        if len(numbers) > 1:
            yield f"`{answer}` is defined in {_listed(numbers)}. The last, cell {last}, counted."
        elif len(homes) > 1:
            yield f"`{answer}` has copies in {_listed(homes)}. The answer in cell {last} counted."
        elif cells[last - 1].kind != "code":
            yield f"Cell {last} is not a code cell, but it holds `{answer}`, so its code counted."
        elif homes and homes != [last]:
            yield f"`{answer}` was not in its answer cell. The one in cell {last} counted."


def _on_shadowings(program: Program) -> Iterator[str]:
    for at, answers in program.shadowings.items():
        for name in (name for name in answers if at in program.definitions(name)):
            cell = program.steps[at].cell
            yield f"Cell {cell} uses the name `{name}` for something else. That costs nothing."


def _on_copies(program: Program, cells: Sequence[Cell]) -> Iterator[str]:
    places = defaultdict(list)
    for number, cell in enumerate(cells, 1):
        if cell.grade_id and not (
            cell.grade_id in program.answers and program.mentions(cell.grade_id)
        ):
            places[cell.grade_id].append(number)
    if copies := sorted(at for numbers in places.values() for at in numbers[1:]):
        yield f"Copies of earlier cells add no points and cost none: {_listed(copies)}."


def _defined(cell: Cell) -> set[str]:
    return {keyworded or assigned for keyworded, assigned in DEFINED.findall(cell.source)}


def _listed(numbers: Iterable[int]) -> str:
    *first, last = map(str, numbers)
    if len(first) >= MOST_CELLS_LISTED:
        first, last = first[:MOST_CELLS_LISTED], "others"
    return f"cells {', '.join(first)} and {last}" if first else f"cell {last}"
