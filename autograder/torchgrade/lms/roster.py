"""Class lists: read one from a spreadsheet or an LMS's gradebook, and enrol its students."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from torchgrade.course import Course
from torchgrade.errors import UserError
from torchgrade.lms import canvas, moodle
from torchgrade.lms.people import Person, assign_ids, safe_id, split_name
from torchgrade.lms.table import Row, Table, read_table
from torchgrade.record.database import Database, connect

# The headings of each field, the best first.
LOGIN = ("username", "login", "loginid", "netid", "userid", "user")
NUMBER = ("studentid", "studentnumber", "studentno", "idnumber", "orgdefinedid", "sid")
ID = ("id", *LOGIN, *NUMBER)
FIRST = ("firstname", "first", "givenname", "givennames", "forename")
LAST = ("lastname", "last", "surname", "familyname")
NAME = ("name", "fullname", "studentname", "student")
EMAIL = ("email", "emailaddress", "mail", "studentemail")
HEADINGS = {*ID, *FIRST, *LAST, *NAME, *EMAIL, "lmsuserid", *canvas.HEADINGS, *moodle.HEADINGS}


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
    if table.column("id", *LOGIN, *FIRST) is None and moodle.is_worksheet(table):
        return moodle.students(table)
    if table.column(*ID, *EMAIL) is None:
        raise UserError(
            f"{table.path} has no column that tells students apart. Head one `id`, `username` or "
            f"`email`. Its headings seem to be: {', '.join(map(repr, table.header))}."
        )
    return [_line(table, row) for row in table.rows]


def _line(table: Table, row: Row) -> tuple[str, Person, Row]:
    ids = [table.identifier(row, table.column(heading)) for heading in ID]
    ids = [one.removeprefix("#") for one in ids]  # Brightspace writes `#jdoe`
    email = row[table.column(*EMAIL)]
    if not (key := next(filter(None, ids), email)):
        raise table.error(row, "this row has no id. Give it one, or delete it.")
    if " " in key and key == " ".join(" ".join(row.cells).split()):
        raise table.error(row, f"{key!r} looks like a note, and not an id. Delete the row.")
    first, last = row[table.column(*FIRST)], row[table.column(*LAST)]
    if not (first and last) and (whole := row[table.column(*NAME)]):
        known = first or last  # beside `Surname`, a `Name` may be the whole or only the rest
        first, last = split_name(whole) if known in whole else (first or whole, last or whole)
    lms_user_id = table.identifier(row, table.column("lmsuserid"))
    others = tuple(filter(None, ids))
    return key, Person(safe_id(key), first, last, email, lms_user_id, others), row
