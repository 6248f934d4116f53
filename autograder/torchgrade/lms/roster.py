"""The gradebook's students: read them from any kind of list, and enrol them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from torchgrade.course import Course
from torchgrade.errors import UserError
from torchgrade.lms import canvas, class_list, moodle
from torchgrade.lms.people import Person, assign_ids
from torchgrade.lms.table import Row, Table, read_table
from torchgrade.record.database import Database, connect

HEADINGS = class_list.HEADINGS | canvas.HEADINGS | moodle.HEADINGS


@dataclass(frozen=True)
class Enrolment:
    ids: dict[str, str]  # the student id for each key
    added: int


def read_roster(path: Path) -> dict[str, Person]:
    table = read_table(path, HEADINGS)
    people: dict[str, Person] = {}
    for key, person, row in _lines(table):
        if people.setdefault(key, person) != person:
            raise table.error(
                row, f"{key!r} is also the id of {people[key].name or 'a row'} above."
            )
    if not people:
        raise UserError(f"{path} lists no student.")
    return people


def enrol(
    course: Course, people: Mapping[str, Person], settled: Mapping[str, str], correct: bool = False
) -> Enrolment:
    """Add who is new, and fill in what is blank. With `correct`, also replace what differs."""
    with connect(course) as db, db.transaction():
        students = {student.id: student for student in _students(db)}
        ids = assign_ids(people, students.values(), settled)
        for key, person in people.items():
            known = students.get(ids[key], Person(ids[key]))
            first, second = (person, known) if correct else (known, person)
            named = first if first.name else second
            db.put(
                "student",
                {"id": ids[key]},
                first_name=named.first_name or None,
                last_name=named.last_name or None,
                email=first.email or second.email or None,
                lms_user_id=first.lms_user_id or second.lms_user_id or None,
            )
    return Enrolment(ids, len(set(ids.values()) - students.keys()))


def enrolled(course: Course) -> list[Person]:
    with connect(course) as db:
        return _students(db)


def _students(db: Database) -> list[Person]:
    query = "SELECT id, first_name, last_name, email, lms_user_id FROM student ORDER BY id"
    return [
        Person(student, first or "", last or "", email or "", lms_user_id or "")
        for student, first, last, email, lms_user_id in db.execute(query)
    ]


def _lines(table: Table) -> list[tuple[str, Person, Row]]:
    if canvas.is_gradebook(table):
        return [line for line in canvas.students(table) if line[1].name != "Test Student"]
    if table.column("id", *class_list.LOGIN, *class_list.FIRST) is None and moodle.is_worksheet(
        table
    ):
        return moodle.students(table)
    return class_list.students(table)
