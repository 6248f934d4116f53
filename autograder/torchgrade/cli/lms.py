"""The commands that bring submissions and students in from an LMS."""

from pathlib import Path
from typing import Annotated

import typer

from torchgrade.cli.display import say
from torchgrade.cli.options import LabName
from torchgrade.course import Course
from torchgrade.text import aligned, counted

app = typer.Typer()


@app.command()
def collect(
    lab: LabName,
    download: Annotated[Path, typer.Argument(metavar="ZIP_OR_DIR", help="The submissions.")],
    worksheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Moodle's grading worksheet, for times and addresses."),
    ] = None,
) -> None:
    """Put an LMS download into submitted/.

    Canvas, Moodle, Blackboard, Brightspace and plain folders are told apart by their names.
    """
    from torchgrade.lms import collect, messages

    course = Course.find()
    chosen = course.lab(lab)
    collection = collect.collect(course, chosen, download, worksheet)
    say(messages.describe_collection(collection, chosen.name))
    if collection.lms == "Moodle" and not worksheet:
        print("Moodle's download has no times. For lateness, collect again with --worksheet FILE.")


@app.command()
def roster(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="A class list or LMS gradebook, as .csv or .xlsx."),
    ] = None,
) -> None:
    """Add students from a class list, or list them."""
    from torchgrade.lms import roster

    course = Course.find()
    if file:
        people = roster.read_roster(file)
        added = roster.enrol(course, people, {}, correct=True).added
        print(f"{counted(len(people), 'student')} in the list, {added:,} of them new.")
        return
    students = roster.enrolled(course)
    if students:
        print(aligned([(one.id, one.name, one.email) for one in students]))
    print(f"{counted(len(students), 'student')} in the gradebook.")
