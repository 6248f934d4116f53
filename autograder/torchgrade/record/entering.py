"""Entering one judged submission in the gradebook. A marker's work is never touched."""

import json
import sqlite3

from torchgrade.record.assignment import Assignment
from torchgrade.record.book import Book
from torchgrade.record.standing import Judgement
from torchgrade.record.submitted import LATE_FLAG, Submission
from torchgrade.record.times import to_column

NO_RESPONSE = "No response."


def enter(
    book: Book,
    assignment: Assignment,
    submission: Submission,
    judgement: Judgement,
    blank: set[str],
    earlier: Judgement | None,
) -> None:
    """Call it in a transaction. `blank` holds the written questions that surely have no answer."""
    notebook = _submitted_notebook(book, assignment, submission)
    scores = {one.id: one.score for one in judgement.result.exercises} | dict.fromkeys(blank, 0.0)
    grades = book.rows_by_cell("grade", notebook)
    entry = book.entry(submission.student)
    awaited = json.loads(entry["recheck"]) if entry else []
    changed = _changed_answers(earlier, judgement)
    recheck = []
    for name, cell in book.sheet.points_cell.items():
        grade, auto = grades.get(cell), scores.get(name)
        by_hand = grade is not None and grade["manual_score"] is not None
        if by_hand and (
            name in changed or (name in awaited and grades[cell]["needs_manual_grade"])
        ):
            recheck.append(name)
        needs_marker = name in recheck if by_hand else auto is None
        key = {"notebook_id": notebook, "cell_id": assignment.grade_cells[cell]}
        book.db.put("grade", key, auto_score=auto, needs_manual_grade=needs_marker)
    for name, cell in assignment.solution_cells.items():
        key = {"notebook_id": notebook, "cell_id": cell}
        book.db.put("comment", key, auto_comment=NO_RESPONSE if name in blank else None)
    _store_judgement(book, entry, notebook, submission, judgement, recheck)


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
    before = earlier.answers if earlier else {}
    if earlier and earlier.result.status == "unreadable":
        return set(now.answers) if now.result.status == "graded" else set()
    return {name for name, text in now.answers.items() if before.get(name, text) != text}


def _store_judgement(
    book: Book,
    entry: sqlite3.Row | None,
    notebook: str,
    submission: Submission,
    judgement: Judgement,
    recheck: list[str],
) -> None:
    values = {
        "notebook_id": notebook,
        "status": judgement.result.status,
        "fingerprint": submission.fingerprint,
        "flagged_late": LATE_FLAG in submission.receipts,
        "recheck": json.dumps(recheck),
        "written": json.dumps(judgement.written),
        "result": json.dumps(judgement.result, default=vars),
    }
    if entry is None or any(entry[column] != value for column, value in values.items()):
        book.db.insert("torchgrade_judgement", **values)
