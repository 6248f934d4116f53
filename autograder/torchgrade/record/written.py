"""Finding a student's written answers, wherever in the notebook they ended up."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote

from torchgrade.reading.notebook import Cell, saved_text
from torchgrade.record.outputs import shortened
from torchgrade.record.sheet import TEXT_STUB, Sheet, WrittenQuestion

LONGEST_ANSWER = 3_000_000  # characters, which leaves room for pasted pictures
ATTACHMENT = re.compile(r"attachment:([^)\n]+)")


@dataclass(frozen=True)
class Written:
    position: int | None  # of its cell, if that was found
    text: str  # Markdown: that cell and the student's own cells straight after it
    surely_blank: bool  # only then is it given 0 without a marker


def find_written(sheet: Sheet, cells: Sequence[Cell]) -> dict[str, Written]:
    return {question.id: _answer(sheet, question, cells) for question in sheet.questions}


def as_markdown(cell: Cell) -> str:
    """The cell's text, with the pictures that were pasted into it."""
    unused = dict(cell.attachments)  # each is put in once, so that the text cannot multiply it

    def picture(reference: re.Match[str]) -> str:
        forms = unused.pop(unquote(reference[1]), None)
        for kind, content in forms.items() if isinstance(forms, dict) else ():
            if 0 < len(encoded := saved_text(content)) < LONGEST_ANSWER:
                return f"data:{kind};base64,{''.join(encoded.split())}"
        return reference[0]

    if cell.kind == "code":
        return f"````\n{cell.source}\n````"
    return ATTACHMENT.sub(picture, cell.source)


def _answer(sheet: Sheet, question: WrittenQuestion, cells: Sequence[Cell]) -> Written:
    position = _by_name(question, cells)
    if position is None:
        position = _after_prompt(sheet, question, cells)
    if position is None:
        return Written(None, "", surely_blank=False)
    following = takewhile(
        lambda cell: not cell.grade_id and not sheet.is_lesson(cell.source), cells[position + 1 :]
    )
    parts = [cell for cell in (cells[position], *following) if not _is_blank(question, cell)]
    wrote_elsewhere = any(_is_own_prose(sheet, cell) for cell in cells)
    text = shortened("\n\n".join(map(as_markdown, parts)), LONGEST_ANSWER)
    return Written(position, text, surely_blank=not parts and not wrote_elsewhere)


def _by_name(question: WrittenQuestion, cells: Sequence[Cell]) -> int | None:
    """Of several copies, the last that has an answer."""
    copies = [
        (not _is_blank(question, cell), position)
        for position, cell in enumerate(cells)
        if cell.grade_id == question.id or (cell.id and cell.id == question.cell.id)
    ]
    return max(copies)[1] if copies else None


def _after_prompt(sheet: Sheet, question: WrittenQuestion, cells: Sequence[Cell]) -> int | None:
    prompt = question.prompt.source.strip()
    for position, (before, cell) in enumerate(zip(cells, cells[1:], strict=False), 1):
        if prompt and before.source.strip() == prompt and not sheet.is_lesson(cell.source):
            return position
    return None


def _is_blank(question: WrittenQuestion, cell: Cell) -> bool:
    return cell.source.strip() in ("", question.stub)


def _is_own_prose(sheet: Sheet, cell: Cell) -> bool:
    if cell.kind == "code" or cell.grade_id in {question.id for question in sheet.questions}:
        return False
    return cell.source.strip() not in ("", TEXT_STUB) and not sheet.is_lesson(cell.source)
