"""Blackboard's and Brightspace's gradebooks: class lists whose headings state the points."""

import re

from torchgrade.lms import class_list
from torchgrade.lms.columns import find_column
from torchgrade.lms.table import Table, read_points
from torchgrade.lms.worksheet import Worksheet

# Blackboard's computed totals say `up to 100`, and so do not match.
ASSIGNMENT = {
    "Blackboard": re.compile(r"(.+) \[Total Pts: ([\d.,]+)(?: Score)?\] ?\|\d+", re.IGNORECASE),
    "Brightspace": re.compile(r"(.+) Points Grade <Numeric MaxPoints:([\d.,]+).*>", re.IGNORECASE),
}


def worksheet(table: Table, lab: str, title: str | None) -> Worksheet | None:
    for lms, pattern in ASSIGNMENT.items():
        found = {at: one for at, one in enumerate(map(pattern.fullmatch, table.header)) if one}
        if found:
            titles = {at: one[1] for at, one in found.items()}
            column = find_column(table, titles, table.rows, lab, title)
            maximum = read_points(found[column][2])
            return Worksheet(lms, table, column, maximum, class_list.students(table))
    return None
