"""The commands of an instructor's term, from the release to the class report."""

from typing import Annotated

import typer

from torchgrade.errors import UserError

app = typer.Typer()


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
