"""A lab as its marker sees it: the cells that nbgrader knows by name, and the lesson round them."""

import json
import re
from dataclasses import dataclass
from typing import Any

from torchgrade.course import Course
from torchgrade.lab import SOLUTION, Lab

TEXT_STUB = "YOUR ANSWER HERE"


@dataclass(frozen=True)
class SheetCell:
    kind: str
    id: str
    source: str
    grading: dict[str, Any]  # its nbgrader metadata


@dataclass(frozen=True)
class WrittenQuestion:
    id: str
    cell: SheetCell
    prompt: SheetCell  # the cell before it
    stub: str


@dataclass(frozen=True)
class Sheet:
    lab: Lab
    title: str
    named: dict[str, SheetCell]  # by grade_id
    questions: tuple[WrittenQuestion, ...]
    lesson: frozenset[str]  # the stripped text of each cell that is not an answer
    lesson_prose: frozenset[str]  # those of them that are Markdown, and so safe to show as Markdown
    points: dict[str, float]  # by exercise or question id
    points_cell: dict[str, str]  # the grade_id that holds each of those

    def is_lesson(self, source: str) -> bool:
        return source.strip() in self.lesson


def read_sheet(course: Course, lab: Lab) -> Sheet:
    notebook = json.loads(course.notebook("source", lab.name).read_bytes())
    cells = [_cell(cell) for cell in notebook["cells"]]
    named = {cell.grading["grade_id"]: cell for cell in cells if "grade_id" in cell.grading}
    lesson = [cell for cell in cells if not cell.grading.get("solution")]
    heading = re.match(r"# +(.+)", cells[0].source) if cells else None
    return Sheet(
        lab=lab,
        title=heading[1] if heading else lab.name,
        named=named,
        questions=tuple(_question(one.id, named[one.id], cells) for one in lab.questions),
        lesson=frozenset(cell.source.strip() for cell in lesson),
        lesson_prose=frozenset(cell.source.strip() for cell in lesson if cell.kind == "markdown"),
        points={one.id: one.points for one in lab.exercises}
        | {one.id: one.points for one in lab.questions},
        points_cell={one.id: one.check_cell for one in lab.exercises}
        | {one.id: one.id for one in lab.questions},
    )


def _cell(cell: dict[str, Any]) -> SheetCell:
    grading = cell.get("metadata", {}).get("nbgrader", {})
    return SheetCell(cell["cell_type"], cell.get("id", ""), "".join(cell["source"]), grading)


def _question(name: str, cell: SheetCell, cells: list[SheetCell]) -> WrittenQuestion:
    prompt = cells[cells.index(cell) - 1]
    if prompt.kind != "markdown" or prompt.grading.get("solution"):  # never quote a model answer
        prompt = SheetCell("markdown", "", "", {})
    stub, regions = SOLUTION.subn(rf"\1{TEXT_STUB}", cell.source)
    return WrittenQuestion(name, cell, prompt, stub.strip() if regions else TEXT_STUB)
