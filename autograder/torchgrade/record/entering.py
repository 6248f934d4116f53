"""Entering one judged submission in the gradebook. A marker's work is never touched."""

import json
from dataclasses import dataclass

from torchgrade.record.assignment import Assignment
from torchgrade.record.book import Book
from torchgrade.record.standing import Judgement
from torchgrade.record.submitted import LATE_FLAG, Submission
from torchgrade.record.times import to_column

NO_RESPONSE = "No response."


@dataclass(frozen=True)
class Entry:
    submission: Submission
    judgement: Judgement
    blank: set[str]  # the written questions that surely have no answer


def enter(book: Book, assignment: Assignment, entry: Entry, earlier: Judgement | None) -> None:
    """Call it in a transaction."""
    notebook = _submitted_notebook(book, assignment, entry.submission)
    grades = book.rows_by_cell("grade", notebook)
    stored = book.db.find("torchgrade_judgement", id=notebook)
    awaited = json.loads(stored["recheck"]) if stored else []
    changed = _changed_answers(earlier, entry.judgement)
    scores = {one.id: one.score for one in entry.judgement.result.exercises}
    recheck = []
    for name, cell in book.sheet.points_cell.items():
        auto = 0.0 if name in entry.blank else scores.get(name)
        needs_marker = auto is None
        if (grade := grades.get(cell)) and grade["manual_score"] is not None:
            needs_marker = name in changed or (name in awaited and grade["needs_manual_grade"])
            recheck += [name] if needs_marker else []
        key = {"notebook_id": notebook, "cell_id": assignment.grade_cells[cell]}
        book.db.put("grade", key, auto_score=auto, needs_manual_grade=needs_marker)
    for name, cell in assignment.solution_cells.items():
        key = {"notebook_id": notebook, "cell_id": cell}
        book.db.put("comment", key, auto_comment=NO_RESPONSE if name in entry.blank else None)
    _store_judgement(book, notebook, entry, recheck)


def _submitted_notebook(book: Book, assignment: Assignment, submission: Submission) -> str:
    student = book.db.put("student", {"id": submission.student})
    submitted = book.db.put(
        "submitted_assignment",
        {"assignment_id": assignment.id, "student_id": student},
        timestamp=to_column(submission.timestamp),
    )
    key = {"assignment_id": submitted, "notebook_id": assignment.notebook}
    row = book.db.find("submitted_notebook", **key)
    return row["id"] if row else book.db.put("submitted_notebook", key, flagged=False)


def _changed_answers(earlier: Judgement | None, now: Judgement) -> set[str]:
    """An exercise that one of the two runs never reached is not known to have changed."""
    if earlier and earlier.result.status == "unreadable":
        return set(now.answers) if now.result.status == "graded" else set()
    before = earlier.answers if earlier else {}
    return {name for name, text in now.answers.items() if before.get(name, text) != text}


def _store_judgement(book: Book, notebook: str, entry: Entry, recheck: list[str]) -> None:
    book.db.put(
        "torchgrade_judgement",
        {"id": notebook},
        status=entry.judgement.result.status,
        fingerprint=entry.submission.fingerprint,
        flagged_late=LATE_FLAG in entry.submission.receipts,
        recheck=json.dumps(recheck),
        written=json.dumps(entry.judgement.written),
        result=json.dumps(entry.judgement.result, default=vars),
    )
