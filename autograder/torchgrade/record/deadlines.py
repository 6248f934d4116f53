"""Due dates and extensions, in nbgrader's own columns."""

from datetime import datetime, timedelta
from difflib import get_close_matches

from torchgrade.errors import UserError
from torchgrade.record.assignment import assignment_id
from torchgrade.record.book import Book
from torchgrade.record.database import course_id
from torchgrade.record.submitted import students_who_submitted
from torchgrade.record.times import time_from_column, to_column


def due_date(book: Book) -> datetime | None:
    row = book.db.find("assignment", name=book.lab.name)
    return time_from_column(row["duedate"]) if row else None


def set_due_date(book: Book, moment: datetime | None) -> None:
    with book.db.transaction():
        book.db.put("assignment", {"id": _assignment(book)}, duedate=to_column(moment))
    book.standings()  # for the penalties that nbgrader stores


def grant_extension(book: Book, student: str, extension: timedelta) -> None:
    """Replace a student's extension. They need not have handed in yet."""
    known = {row["id"] for row in book.db.execute("SELECT id FROM student")}
    known.update(students_who_submitted(book.course, book.lab.name))
    if student not in known:
        near = get_close_matches(student, known, n=1)
        advice = (
            f"Did you mean {near[0]!r}?" if near else "`torchgrade roster` lists and adds them."
        )
        raise UserError(f"No student has the id {student!r}. {advice}")
    with book.db.transaction():
        book.db.put("student", {"id": student})
        key = {"assignment_id": _assignment(book), "student_id": student}
        book.db.put("submitted_assignment", key, extension=to_column(extension or None))
        book.standing(student, None)  # for the penalty that nbgrader stores


def _assignment(book: Book) -> str:
    return assignment_id(book.db, book.lab.name, course_id(book.course))
