"""Reading one lab's part of the gradebook."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from typing import Any

from torchgrade.course import Course
from torchgrade.lab import Lab
from torchgrade.record.database import Database, connect
from torchgrade.record.late import late_policy
from torchgrade.record.sheet import read_sheet
from torchgrade.record.standing import Judgement, Mark, Standing, Status
from torchgrade.record.submitted import Submission, read_submission, students_who_submitted
from torchgrade.record.times import interval_from_column, time_from_column
from torchgrade.results import Result

ENTRY = """
    SELECT j.*, s.timestamp, s.extension, a.duedate, n.late_submission_penalty
    FROM assignment a
    JOIN submitted_assignment s ON s.assignment_id = a.id
    JOIN submitted_notebook n ON n.assignment_id = s.id
    JOIN torchgrade_judgement j ON j.id = n.id
    WHERE a.name = ? AND s.student_id = ?
"""
BY_CELL = "SELECT name, {0}.* FROM {0} JOIN base_cell c ON c.id = cell_id WHERE {0}.notebook_id = ?"
PERSON = ("first_name", "last_name", "email", "lms_user_id")


class Book:
    def __init__(self, db: Database, course: Course, lab: Lab) -> None:
        self.db, self.course, self.lab = db, course, lab
        self.sheet = read_sheet(course, lab)
        self.limits = course.limits(lab.name)
        self._policy = late_policy(course)

    def submission(self, student: str) -> Submission:
        return read_submission(self.course, self.sheet, student, self.limits)

    def standings(self) -> list[Standing]:
        """Everyone in the gradebook or in `submitted/`. Stored penalties are brought up to date."""
        submitted = set(students_who_submitted(self.course, self.lab.name))
        enrolled = {row["id"] for row in self.db.execute("SELECT id FROM student")}
        submissions = {student: self.submission(student) for student in submitted}
        with self.db.transaction():
            return [
                self.standing(one, submissions.get(one)) for one in sorted(enrolled | submitted)
            ]

    def standing(self, student: str, submission: Submission | None) -> Standing:
        row = self.db.find("student", id=student)
        person: dict[str, Any] = {name: (row and row[name]) or "" for name in PERSON}
        entry = self.entry(student)
        if entry is None or (submission and submission.fingerprint != entry["fingerprint"]):
            marks = {name: Mark(points) for name, points in self.sheet.points.items()}
            status: Status = "ungraded" if submission else "missing"
            return Standing(student, **person, status=status, marks=marks)
        marks = self._marks(entry)
        return self._settle(
            Standing(student, **person, status=_status(entry["status"], marks), marks=marks), entry
        )

    def judgement(self, student: str) -> Judgement | None:
        if (entry := self.entry(student)) is None:
            return None
        return Judgement(
            Result.from_dict(json.loads(entry["result"])), json.loads(entry["written"])
        )

    def entry(self, student: str) -> sqlite3.Row | None:
        return self.db.execute(ENTRY, [self.lab.name, student]).fetchone()

    def rows_by_cell(self, table: str, notebook: str) -> dict[str, sqlite3.Row]:
        return {row["name"]: row for row in self.db.execute(BY_CELL.format(table), [notebook])}

    def _marks(self, entry: sqlite3.Row) -> dict[str, Mark]:
        grades = self.rows_by_cell("grade", entry["id"])
        comments = self.rows_by_cell("comment", entry["id"])
        recheck = json.loads(entry["recheck"])
        return {
            name: _mark(
                points,
                grades.get(self.sheet.points_cell[name]),
                comments.get(name),
                name in recheck,
            )
            for name, points in self.sheet.points.items()
        }

    def _settle(self, standing: Standing, entry: sqlite3.Row) -> Standing:
        """Work out the penalty afresh: marks, due date and extension may all have changed."""
        timestamp, due = time_from_column(entry["timestamp"]), time_from_column(entry["duedate"])
        overdue, guessed = _overdue(timestamp, due, entry["flagged_late"])
        seconds = max(0, overdue - interval_from_column(entry["extension"]).total_seconds())
        penalty = self._policy(standing.student, standing.earned, seconds)
        if entry["late_submission_penalty"] != (stored := penalty or None):
            key = {"id": entry["id"]}
            self.db.put("submitted_notebook", key, late_submission_penalty=stored)
        return replace(
            standing,
            timestamp=timestamp,
            seconds_late=seconds,
            lateness_is_guessed=guessed and seconds > 0,
            penalty=penalty,
        )


@contextmanager
def open_book(course: Course, lab: Lab) -> Iterator[Book]:
    with connect(course) as db:
        yield Book(db, course, lab)


def standings(course: Course, lab: Lab) -> list[Standing]:
    with open_book(course, lab) as book:
        return book.standings()


def _mark(
    points: float, grade: sqlite3.Row | None, comment: sqlite3.Row | None, changed: bool
) -> Mark:
    if grade is None:
        return Mark(points)
    return Mark(
        max_score=points,
        auto=grade["auto_score"],
        manual=grade["manual_score"],
        extra=grade["extra_credit"] or 0,
        comment=(comment["manual_comment"] or "") if comment else "",
        outdated=changed and bool(grade["needs_manual_grade"]),
    )


def _status(judged: Status, marks: dict[str, Mark]) -> Status:
    if not any(mark.awaits_marker for mark in marks.values()):
        return "graded"
    return "unmarked" if judged == "graded" else judged


def _overdue(timestamp: datetime | None, due: datetime | None, flagged: bool) -> tuple[float, bool]:
    """Seconds past the due date, and whether that is only the least that the LMS's flag implies."""
    if timestamp and due:
        return (timestamp - due).total_seconds(), False
    return (1, True) if flagged else (0, False)
