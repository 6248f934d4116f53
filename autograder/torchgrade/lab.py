"""A lab as its source notebook states it: exercises, points, set-up and given code."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torchgrade.errors import UserError

SOLUTION = re.compile(
    r"^([ \t]*)[^\n]*BEGIN SOLUTION.*?END SOLUTION[^\n]*$", flags=re.MULTILINE | re.DOTALL
)
SOLUTION_MARKER = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", flags=re.MULTILINE)


@dataclass(frozen=True)
class Exercise:
    """An answer cell, and the locked cell after it that holds the points."""

    id: str
    points: float
    check_cell: str
    reference: str
    stub: str


@dataclass(frozen=True)
class Question:
    """A written answer, marked by hand."""

    id: str
    points: float


@dataclass(frozen=True)
class Lab:
    name: str
    exercises: tuple[Exercise, ...]
    questions: tuple[Question, ...]
    setup: str
    given: tuple[str, ...]  # every code cell that is not an answer
    cells: tuple[tuple[str, str], ...]  # (exercise id or "", source) of each code cell, in order

    @property
    def max_score(self) -> float:
        """The autograded points."""
        return sum(exercise.points for exercise in self.exercises)

    def notebook(self, answers: dict[str, str] | None = None) -> bytes:
        """The lab's code as a notebook file, with `answers` in place of those references."""
        sources = [(answers or {}).get(exercise, source) for exercise, source in self.cells]
        cells = [{"cell_type": "code", "source": source} for source in sources]
        return json.dumps({"cells": cells}).encode()


def read_lab(path: Path) -> Lab:
    try:
        cells = json.loads(path.read_bytes())["cells"]
    except (ValueError, KeyError) as error:
        raise UserError(f"{path} is not a notebook: {error}") from error
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    after: list[dict[str, Any]] = [*code[1:], {}]
    exercises = {
        _grading(cell)["grade_id"]: _exercise(path, cell, following)
        for cell, following in zip(code, after, strict=False)
        if _is_answer(cell)
    }
    _refuse_stray_points(path, cells, {one.check_cell for one in exercises.values()})
    return Lab(
        name=path.stem,
        exercises=tuple(exercises.values()),
        questions=tuple(
            Question(_grading(cell)["grade_id"], float(_grading(cell)["points"]))
            for cell in cells
            if _grading(cell).get("grade") and _grading(cell).get("solution")
        ),
        setup="\n".join(_source(cell) for cell in code if "setup" in _tags(cell)),
        given=tuple(_source(cell) for cell in code if not _is_answer(cell)),
        cells=tuple(
            (_grading(cell)["grade_id"] if _is_answer(cell) else "", _source(cell)) for cell in code
        ),
    )


def _exercise(path: Path, cell: dict[str, Any], following: dict[str, Any]) -> Exercise:
    name, points = _grading(cell)["grade_id"], _grading(following)
    if not points.get("grade") or points.get("solution"):
        raise UserError(f"{path}: the code cell after answer `{name}` must hold its points.")
    if not SOLUTION.search(_source(cell)):
        raise UserError(
            f"{path}: answer `{name}` needs both a ### BEGIN SOLUTION and an ### END SOLUTION "
            "line, spelt just so, or students would be given the solution."
        )
    if name not in re.findall(r"\w+", _source(cell)):
        raise UserError(f"{path}: the answer cell with the id `{name}` must define that name.")
    return Exercise(
        id=name,
        points=float(points["points"]),
        check_cell=points["grade_id"],
        reference=SOLUTION_MARKER.sub("", _source(cell)),
        stub=SOLUTION.sub(r"\1raise NotImplementedError()", _source(cell)),
    )


def _refuse_stray_points(path: Path, cells: list[dict[str, Any]], used: set[str]) -> None:
    seen = set()
    for grading in map(_grading, cells):
        name = grading.get("grade_id")
        if name and name in seen:
            raise UserError(f"{path}: two cells have the id `{name}`.")
        seen.add(name)
        if grading.get("grade") and not grading.get("solution") and name not in used:
            raise UserError(f"{path}: cell `{name}` holds points but follows no answer cell.")


def _grading(cell: dict[str, Any]) -> dict[str, Any]:
    return cell.get("metadata", {}).get("nbgrader", {})


def _tags(cell: dict[str, Any]) -> list[str]:
    return cell.get("metadata", {}).get("tags", [])


def _is_answer(cell: dict[str, Any]) -> bool:
    return bool(_grading(cell).get("solution")) and not _grading(cell).get("grade")


def _source(cell: dict[str, Any]) -> str:
    return "".join(cell["source"])
