"""Reads the known-wrong and unusual-right answers beside a lab's graders, without running them."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from torchgrade.course import Course
from torchgrade.errors import UserError
from torchgrade.lab import Lab
from torchgrade.reading.statements import Statement, parse_cell

Definition = ast.FunctionDef | ast.ClassDef


@dataclass(frozen=True)
class KnownAnswer:
    exercise: str
    name: str
    source: str  # an answer cell
    is_right: bool
    check: str = ""  # which must catch a wrong one
    says: str = ""


def known_answers(course: Course, lab: Lab) -> list[KnownAnswer]:
    folder = course.graders / lab.name / "answers"
    paths = [folder / f"{exercise.id}.py" for exercise in lab.exercises]
    for stray in set(folder.glob("*.py")) - set(paths):
        raise UserError(f"{stray} is named after no exercise of {lab.name}.")
    return [answer for path in paths if path.exists() for answer in read_answers(path)]


def read_answers(path: Path) -> Iterator[KnownAnswer]:
    try:
        body = ast.parse(path.read_bytes(), path).body
        labelled = [(node, label) for node in body if (label := _take_label(node))]
    except (SyntaxError, ValueError, TypeError) as error:
        raise UserError(f"{path}: {error}") from error
    statements = {node: parse_cell(ast.unparse(node)).statements for node in body}
    every = [one for parts in statements.values() for one in parts]
    for node, (is_right, check, says) in labelled:
        assert isinstance(node, Definition)
        name, (answer,) = node.name, statements[node]
        helpers = [one.source for one in _needed_by(answer, every)]
        source = "\n\n".join([*helpers, _renamed(node, path.stem, name in answer.uses)])
        yield KnownAnswer(path.stem, name, source, is_right, check, says)


def _take_label(node: ast.stmt) -> tuple[bool, str, str] | None:
    """Removes `@right` or `@wrong(...)` from a definition, and returns what it said."""
    for decorator in node.decorator_list if isinstance(node, Definition) else []:
        match decorator:
            case ast.Name(id="right"):
                label = True, "", ""
            case ast.Call(func=ast.Name(id="wrong"), args=[check], keywords=[says]):
                label = False, ast.literal_eval(check), ast.literal_eval(says.value)
            case ast.Name(id="wrong") | ast.Call(func=ast.Name(id="wrong" | "right")):
                raise ValueError(
                    f'line {decorator.lineno}: write @right or @wrong("check", says="…")'
                )
            case _:
                continue
        vars(node)["decorator_list"].remove(decorator)
        return label
    return None


def _needed_by(answer: Statement, statements: list[Statement]) -> list[Statement]:
    others, names = [one for one in statements if one is not answer], set(answer.uses)
    while True:
        needed = [one for one in others if one.binds & names]
        if not (more := {name for one in needed for name in one.uses} - names):
            return needed
        names |= more


def _renamed(node: Definition, name: str, refers_to_itself: bool) -> str:
    for inner in ast.walk(node) if refers_to_itself else ():
        if isinstance(inner, ast.Name) and inner.id == node.name:
            inner.id = name
    node.name = name
    return ast.unparse(node) + "\n"
