"""An instructor's own gradebook file, reduced to what filling it in needs."""

from dataclasses import dataclass

from torchgrade.lms.people import Person
from torchgrade.lms.table import Row, Table, as_text, to_csv


@dataclass(frozen=True)
class Worksheet:
    lms: str
    table: Table
    column: int  # where the grades go
    maximum: float | None
    lines: list[tuple[str, Person, Row]]  # a student each, under the LMS's key for them

    def filled(self, grades: dict[int, str]) -> bytes:
        """The file with `grades`, by row number, and nothing else changed but formulas."""
        rows = [[as_text(heading) for heading in self.table.header]]
        for row in self.table.rows:
            # The LMS reads the later columns back in, and a comment may well start with a dash.
            before, after = row.cells[: self.column], row.cells[self.column + 1 :]
            rows.append(
                [
                    *map(as_text, before),
                    grades.get(row.number, as_text(row.cells[self.column])),
                    *(cell if cell.startswith("- ") else as_text(cell) for cell in after),
                ]
            )
        return to_csv(rows)
