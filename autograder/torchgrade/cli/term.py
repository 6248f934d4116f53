"""The commands of an instructor's term, from the release to the class report."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from torchgrade.cli.options import Device, DeviceChoice, Jobs, LabName, Scheduler, Trust
from torchgrade.errors import UserError

if TYPE_CHECKING:
    from torchgrade.course import Course
    from torchgrade.grading import RunOptions
    from torchgrade.lab import Lab
    from torchgrade.record.book import Book

app = typer.Typer()

LONGEST_EXTENSION = 3650  # days


@app.command()
def demo(jobs: Jobs = None, device: DeviceChoice = Device.auto) -> None:
    """Grade a simulated class in a scratch course."""
    from tempfile import mkdtemp

    from torchgrade.demo.showcase import SUBTLY_WRONG, showcase_course
    from torchgrade.grading import RunOptions
    from torchgrade.record.book import open_book

    course, lab = showcase_course(Path(mkdtemp(prefix="torchgrade-demo-")))
    print(f"A simulated class has handed in {lab.name}, in the scratch course {course.root}.\n")
    # The simulated students' code is our own, so the demo also runs where there is no sandbox.
    _grade(course, lab, RunOptions(jobs, device.value, trust=True))
    page = course.root / "feedback" / SUBTLY_WRONG / lab.name / f"{lab.name}.html"
    print(f"Open one: {page.as_uri()}")
    with open_book(course, lab) as book:
        print(f"Report:   {_write_report(book).as_uri()}")


@app.command()
def build(
    lab: Annotated[str | None, typer.Argument(metavar="[LAB]", help="Default: every lab.")] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing; fail if stale.")] = False,
) -> None:
    """Write release/ and solutions/ from source/."""
    from torchgrade.course import Course

    course = Course.find()
    labs = [course.lab(name) for name in ([lab] if lab else course.lab_names())]

    from torchgrade import building

    if check:
        stale = [path for one in labs for path in building.stale(course, one)]
        if stale:
            names = ", ".join(str(path.relative_to(course.root)) for path in stale)
            raise UserError(f"Stale: {names}. Run `torchgrade build`.")
    for one in labs:
        print(
            f"{one.name}: {'built' if not check and building.build(course, one) else 'up to date'}"
        )
    if not lab and (orphans := building.orphans(course)):
        raise UserError(f"No lab in source/ makes {', '.join(map(str, orphans))}. Delete it.")


@app.command()
def grade(
    lab: LabName,
    jobs: Jobs = None,
    device: DeviceChoice = Device.auto,
    trust: Trust = False,
    scheduler: Scheduler = None,
) -> None:
    """Grade submitted/ into gradebook.db, autograded/ and feedback/.

    Run it again at any time: it grades only what changed, and keeps manual marks.
    """
    from torchgrade.course import Course
    from torchgrade.grading import RunOptions

    course = Course.find()
    _grade(course, course.lab(lab), RunOptions(jobs, device.value, trust, scheduler))


@app.command()
def feedback(lab: LabName) -> None:
    """Write the feedback again, with the latest manual marks and comments."""
    from torchgrade.course import Course
    from torchgrade.pipeline import refresh_feedback, refuse_ungraded

    course = Course.find()
    chosen = course.lab(lab)
    standings = refresh_feedback(course, chosen)
    refuse_ungraded(chosen, standings)
    print(_where_feedback_is(course, chosen))
    if unmarked := sum(one.status == "unmarked" for one in standings):
        print(f"Still to be marked in Formgrader: {unmarked} of {len(standings)}.")


@app.command()
def report(
    lab: LabName,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: in reports/.")
    ] = None,
) -> None:
    """Write one page on the class: scores, common mistakes, who needs a human."""
    with _book(lab) as book:
        print(f"Wrote {_shown(_write_report(book, output))}")


@app.command()
def due(
    lab: LabName,
    when: Annotated[
        str | None,
        typer.Argument(metavar="[WHEN]", help="Such as '2026-03-02 23:59 Europe/Berlin', or none."),
    ] = None,
) -> None:
    """Set or show a lab's due date."""
    from torchgrade.record.deadlines import due_date, set_due_date
    from torchgrade.record.times import course_zone, parse_time, show_time

    with _book(lab) as book:
        zone = course_zone(book.course)
        if when is not None:
            set_due_date(book, None if when.lower() == "none" else parse_time(when, zone))
        moment = due_date(book)
        print(
            f"{book.lab.name} "
            + (f"is due {show_time(moment, zone)}." if moment else "has no due date.")
        )


@app.command()
def extend(
    lab: LabName,
    student: Annotated[str, typer.Argument(help="The student's id.")],
    days: Annotated[float, typer.Option(help="After the lab's due date; 0 withdraws it.")],
) -> None:
    """Give one student more time, before or after they hand in."""
    from datetime import timedelta

    from torchgrade.record.deadlines import grant_extension

    if not 0 <= days <= LONGEST_EXTENSION:
        raise UserError(f"--days must be from 0 to {LONGEST_EXTENSION}, not {days:g}.")
    with _book(lab) as book:
        grant_extension(book, student, timedelta(days=days))
        print(f"{student} has {days:g} more day{'s' * (days != 1)} for {book.lab.name}.")


def _grade(course: "Course", lab: "Lab", options: "RunOptions") -> None:
    from torchgrade.cli.display import track
    from torchgrade.pages.table import class_table, moved_marks
    from torchgrade.pipeline import grade_class, refuse_errors

    outcomes = grade_class(
        course, lab, options, progress=lambda judged, total: track(judged, total, "Grading")
    )
    print(class_table(outcomes))
    if moved := moved_marks(outcomes):
        print(moved)
    print(_where_feedback_is(course, lab))
    refuse_errors(outcomes)


@contextmanager
def _book(name: str) -> Iterator["Book"]:
    from torchgrade.course import Course
    from torchgrade.record.book import open_book

    course = Course.find()
    with open_book(course, course.lab(name)) as book:
        yield book


def _write_report(book: "Book", output: Path | None = None) -> Path:
    from torchgrade.files import write_whole
    from torchgrade.pages.report import report_page

    folder = book.course.root / "reports"
    path = (output or folder / f"{book.lab.name}.html").resolve()
    page = report_page(book, feedback=os.path.relpath(book.course.root / "feedback", path.parent))
    if output is None:
        write_whole(folder / ".gitignore", b"*\n")  # it names students
        write_whole(path, page)
    else:
        output.write_bytes(page)
    return path


def _where_feedback_is(course: "Course", lab: "Lab") -> str:
    return f"Feedback: {_shown(course.root / 'feedback')}/<student>/{lab.name}/{lab.name}.html"


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
