"""The commands between the course and an LMS: submissions and students in, grades out."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from torchgrade.cli.options import LabName, Trust
from torchgrade.errors import UserError

if TYPE_CHECKING:
    from torchgrade.course import Course

app = typer.Typer()


class Visibility(StrEnum):
    visible = "visible"
    after_due_date = "after_due_date"
    after_published = "after_published"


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
    from torchgrade.course import Course
    from torchgrade.lms import collect, messages

    course = Course.find()
    chosen = course.lab(lab)
    collection = collect.collect(course, chosen, download, worksheet)
    _say(messages.describe_collection(collection, chosen.name))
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
    from torchgrade.course import Course
    from torchgrade.lms import roster
    from torchgrade.pages.rendering import counted

    course = Course.find()
    if file:
        people = roster.read_roster(file)
        added = roster.enrol(course, people, {}, correct=True).added
        print(f"{counted(len(people), 'student')} in the list, {added:,} of them new.")
        return
    students = roster.enrolled(course)
    width = max((len(one.id) for one in students), default=0)
    _say(f"{one.id:{width}}  {one.name}  {one.email}".rstrip() for one in students)
    print(f"{counted(len(students), 'student')} in the gradebook.")


@app.command()
def export(
    first: Annotated[
        str | None,
        typer.Argument(metavar="LAB|gradescope", help="Default: every lab's total."),
    ] = None,
    second: Annotated[
        str | None, typer.Argument(metavar="LAB", help="After `gradescope`: the lab.")
    ] = None,
    into: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Fill in a copy of this gradebook from the LMS."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The lab's title in that gradebook.")
    ] = None,
    autograded_only: Annotated[
        bool, typer.Option("--autograded-only", help="Fill in without the written questions.")
    ] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: in exports/.")
    ] = None,
    visibility: Annotated[
        Visibility, typer.Option(help="When Gradescope shows students their marks.")
    ] = Visibility.after_published,
    trust: Trust = False,
) -> None:
    """Write grades for an LMS, or a Gradescope autograder."""
    from torchgrade.course import Course

    course = Course.find()
    if not into and (column or autograded_only):
        raise UserError("--column and --autograded-only go with --into FILE.")
    match [word for word in (first, second) if word]:
        case ["gradescope", lab] if not into:
            _export_gradescope(course, lab, visibility, trust, output)
        case [lab] if lab != "gradescope" and into:
            _export_into(course, lab, into, column, autograded_only, output)
        case [lab] if lab != "gradescope":
            _export_lab(course, lab, output)
        case [] if not into:
            _export_course(course, output)
        case _:
            raise UserError(
                "Use `export [LAB]`, `export LAB --into FILE` or `export gradescope LAB`."
            )


def _export_course(course: "Course", output: Path | None) -> None:
    from torchgrade.lms import plain
    from torchgrade.pages.rendering import counted

    table, students = plain.course_table(course)
    path = _save(course, table, output, "grades.csv")
    print(f"Wrote {path}: {counted(students, 'student')}.")


def _export_lab(course: "Course", name: str, output: Path | None) -> None:
    from torchgrade.lms import plain
    from torchgrade.record import standings

    lab = course.lab(name)
    if not (students := standings(course, lab)):
        raise UserError(
            f"There are no students yet. Start with `torchgrade collect {lab.name} ZIP`."
        )
    path = _save(course, plain.lab_table(course, lab, students), output, f"{lab.name}.csv")
    statuses = Counter(standing.status for standing in students).most_common()
    print(f"Wrote {path}: {', '.join(f'{count:,} {status}' for status, count in statuses)}.")


def _export_into(
    course: "Course",
    name: str,
    into: Path,
    column: str | None,
    autograded_only: bool,
    output: Path | None,
) -> None:
    from torchgrade.lms import filling, messages
    from torchgrade.pages.rendering import counted

    lab = course.lab(name)
    filled = filling.fill(course, lab, into, column, autograded_only)
    _say(messages.describe_filling(filled))
    if not filled.grades:
        raise UserError(f"Nobody in {into} has a final grade for {lab.name}. Nothing was written.")
    sheet, grades = filled.worksheet, counted(len(filled.grades), "grade")
    path = _save(course, sheet.filled(filled.grades), output, f"{lab.name}-{sheet.lms.lower()}.csv")
    _say([f"Wrote {path} for {sheet.lms}: {grades} under {sheet.table.header[sheet.column]!r}."])


def _export_gradescope(
    course: "Course", name: str, visibility: str, trust: bool, output: Path | None
) -> None:
    from torchgrade.lms.gradescope.bundle import autograder_zip

    lab = course.lab(name)
    archive, needs = autograder_zip(course, lab, visibility, trust)
    path = _save(course, archive, output, f"{lab.name}-gradescope.zip")
    print(f"Wrote {path}. It holds the answers and the course's seed: keep it from students.")
    print(f"Set the autograder's points to {lab.max_score:g}.")
    print(f"The reference took {needs.memory_mb:,.0f} MB and {needs.cpu_seconds:.0f} CPU seconds.")
    _say(needs.advice() or ["That fits Gradescope's default limits."])


def _save(course: "Course", content: bytes, output: Path | None, name: str) -> Path:
    from torchgrade.files import write_whole

    if output is None:
        output = course.root / "exports" / name
        write_whole(output.with_name(".gitignore"), b"*\n")  # grades and the seed stay out of git
        write_whole(output, content)
    else:
        output = output / name if output.is_dir() else output
        output.write_bytes(content)  # it may be a pipe or a link, which must not be replaced
    return output.relative_to(Path.cwd()) if output.is_relative_to(Path.cwd()) else output


def _say(lines: Iterable[str]) -> None:
    from torchgrade.pages.table import printable

    for line in lines:
        print(printable(line))
