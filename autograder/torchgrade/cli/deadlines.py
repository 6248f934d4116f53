"""The commands for due dates and extensions."""

from datetime import timedelta
from typing import Annotated

import typer

from torchgrade.cli.options import LabName
from torchgrade.course import Course
from torchgrade.errors import UserError

app = typer.Typer()

LONGEST_EXTENSION = 3650  # days


@app.command()
def due(
    lab: LabName,
    when: Annotated[
        str | None,
        typer.Argument(metavar="[WHEN]", help="Such as '2026-03-02 23:59 Europe/Berlin', or none."),
    ] = None,
) -> None:
    """Set or show a lab's due date."""
    from torchgrade.record.book import open_book
    from torchgrade.record.deadlines import due_date, set_due_date
    from torchgrade.record.times import course_zone, parse_time, show_time

    course = Course.find()
    with open_book(course, course.lab(lab)) as book:
        zone = course_zone(course)
        if when is not None:
            set_due_date(book, None if when.lower() == "none" else parse_time(when, zone))
        moment = due_date(book)
    state = f"is due {show_time(moment, zone)}" if moment else "has no due date"
    print(f"{book.lab.name} {state}.")


@app.command()
def extend(
    lab: LabName,
    student: Annotated[str, typer.Argument(help="The student's id.")],
    days: Annotated[float, typer.Option(help="After the lab's due date; 0 withdraws it.")],
) -> None:
    """Give one student more time, before or after they hand in."""
    from torchgrade.record.book import open_book
    from torchgrade.record.deadlines import grant_extension

    if not 0 <= days <= LONGEST_EXTENSION:
        raise UserError(f"--days must be from 0 to {LONGEST_EXTENSION}, not {days:g}.")
    course = Course.find()
    with open_book(course, course.lab(lab)) as book:
        grant_extension(book, student, timedelta(days=days))
        print(f"{student} has {days:g} more day{'s' * (days != 1)} for {book.lab.name}.")
