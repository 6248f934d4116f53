"""Which column of a whole-course gradebook is a lab's."""

import re
from collections.abc import Mapping

from torchgrade.errors import UserError
from torchgrade.lms.table import Row, Table, heading_key


def find_column(
    table: Table, titles: Mapping[int, str], students: list[Row], lab: str, chosen: str | None
) -> int:
    """`titles` has each assignment's title by its column. `chosen` is the instructor's word."""
    if not titles:
        raise UserError(f"{table.path} has no assignment. Make it in the LMS and export again.")
    if chosen:
        names = {at: map(heading_key, (title, table.header[at])) for at, title in titles.items()}
        columns = [at for at in titles if heading_key(chosen) in names[at]]
    elif len(titles) == 1 and not any(row[min(titles)] for row in students):
        columns = list(titles)  # whatever it is called, no grade can be overwritten
    else:
        columns = [at for at, title in titles.items() if _is_title_of(title, lab)]
    if len(columns) != 1:
        choices = ", ".join(repr(table.header[at]) for at in columns or titles)
        raise UserError(
            f"{table.path} has {'several columns' if columns else 'no column'} for "
            f"{chosen or lab}. Name one with --column: {choices}."
        )
    return columns[0]


def _is_title_of(title: str, lab: str) -> bool:
    """`03_softmax` is `Lab 3`, `Softmax` or `Lab 3: Softmax and loss`, but not `Quiz 3`."""
    theirs, ours = _words(title), _words(lab)
    return bool(theirs and ours) and (theirs <= ours or theirs >= ours)


def _words(title: str) -> set[str]:
    return {word.lstrip("0") for word in re.findall(r"\d+|[^\W\d_]+", title.casefold())} - {"lab"}
