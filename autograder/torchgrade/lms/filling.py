"""Grades into an LMS's own file. A cell gets a number only when that is the student's grade."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from torchgrade.course import Course
from torchgrade.errors import UserError
from torchgrade.lab import Lab
from torchgrade.lms import canvas, gradebooks, moodle
from torchgrade.lms.attempts import senders
from torchgrade.lms.people import Person, match
from torchgrade.lms.plain import autograded_points, final_points
from torchgrade.lms.roster import HEADINGS
from torchgrade.lms.table import read_table
from torchgrade.lms.worksheet import Worksheet
from torchgrade.record import Standing, standings
from torchgrade.text import points_text

EXCUSED = ("EX", "N/A")  # Canvas's marks for excused, and for not assigned


@dataclass
class Filling:
    worksheet: Worksheet
    out_of: float
    grades: dict[int, str] = field(default_factory=dict)  # by row number
    untouched: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by cause
    not_listed: list[str] = field(default_factory=list)
    capped: list[str] = field(default_factory=list)


def fill(course: Course, lab: Lab, path: Path, title: str | None, autograded_only: bool) -> Filling:
    """Put each final grade in the instructor's own file, as a share of the file's maximum."""
    worksheet = _read_worksheet(path, lab, title)
    students = {standing.student: standing for standing in standings(course, lab)}
    ids = _match_rows(course, lab, worksheet, list(students.values()))
    written = 0 if autograded_only else sum(question.points for question in lab.questions)
    filling = Filling(worksheet, lab.max_score + written)
    for key, person, row in worksheet.lines:
        standing, name = students.get(ids.get(key, "")), person.name or key
        points = _points(standing, lab, autograded_only) if standing else None
        if row[worksheet.column].upper() in EXCUSED:
            filling.untouched["excused"].append(name)
        elif points is None:
            filling.untouched[standing.status if standing else "missing"].append(name)
        else:
            filling.grades[row.number] = points_text(_scaled(filling, points, name))
    unlisted = students.keys() - ids.values()
    filling.not_listed = sorted(one for one in unlisted if students[one].status != "missing")
    return filling


def _read_worksheet(path: Path, lab: Lab, title: str | None) -> Worksheet:
    table = read_table(path, HEADINGS)
    if canvas.is_gradebook(table):
        return canvas.worksheet(table, lab.name, title)
    if worksheet := gradebooks.worksheet(table, lab.name, title):
        return worksheet
    if moodle.is_worksheet(table):
        return moodle.worksheet(table)
    raise UserError(
        f"{path} is neither Moodle's grading worksheet nor a gradebook of Canvas, Blackboard or "
        "Brightspace with an assignment in points. Leave out --into for a plain table."
    )


def _match_rows(
    course: Course, lab: Lab, worksheet: Worksheet, students: list[Standing]
) -> dict[str, str]:
    people = {key: person for key, person, _ in worksheet.lines}
    settled = senders(course, lab.name, "Moodle") if worksheet.lms == "Moodle" else {}
    if settled and not settled.keys() & people.keys():
        raise UserError(
            f"{worksheet.table.path} lists nobody who was collected for {lab.name}. "
            "It is the worksheet of another assignment, or of a group assignment."
        )
    known = [Person(s.student, s.first_name, s.last_name, s.email, s.lms_user_id) for s in students]
    return match(people, known, settled)


def _points(standing: Standing, lab: Lab, autograded_only: bool) -> float | None:
    if not autograded_only:
        return final_points(standing)
    if standing.total is None:
        return None
    # The late penalty takes the same share of this part as it does of the whole.
    kept = standing.total / standing.earned if standing.earned else 1
    return autograded_points(standing, lab) * kept


def _scaled(filling: Filling, points: float, name: str) -> float:
    maximum = filling.worksheet.maximum
    if not (maximum and filling.out_of):
        return points
    scaled = points * maximum / filling.out_of
    if filling.worksheet.lms == "Moodle" and round(scaled, 2) > maximum:
        filling.capped.append(name)  # Moodle would skip the row without a word
        return maximum
    return scaled
