"""`nbgrader autograde`, `nbgrader generate_feedback` and Formgrader's buttons, on our pipeline.

nbgrader hard-codes its converters, and before any preprocessor runs, their loop has followed a
submission's links, dropped a renamed notebook and, when forced, deleted the last results. The
exporter is the one configurable part that is made earlier, so these exporters replace that loop.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbconvert import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.converters.base import BaseConverter

from torchgrade.course import Course
from torchgrade.errors import UserError
from torchgrade.grading import RunOptions
from torchgrade.lab import Lab
from torchgrade.pages.table import class_table, moved_marks
from torchgrade.pipeline import grade_class, refresh_feedback
from torchgrade.record.outcome import refuse_errors
from torchgrade.record.submitted import students_who_submitted


class _Takeover(NotebookExporter):
    convert: Callable[[Course, Lab], None]

    def __init__(self, parent: BaseConverter, **settings: Any) -> None:
        super().__init__(parent=parent, **settings)
        self.wanted = parent.coursedir
        parent.convert_notebooks = self._convert_labs

    def chosen(self, student: str) -> bool:
        pattern, excluded = self.wanted.student_id, self.wanted.student_id_exclude.split(",")
        return (student == pattern or fnmatchcase(student, pattern)) and student not in excluded

    def _convert_labs(self) -> None:
        course, pattern = Course(Path(self.wanted.root)), self.wanted.assignment_id
        matching = [
            name
            for name in course.lab_names()
            if fnmatchcase(name, pattern) and students_who_submitted(course, name)
        ]
        try:
            for name in matching or [pattern]:
                self.convert(course, course.lab(name))
        except (UserError, OSError) as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from error


class Autograde(_Takeover):
    def convert(self, course: Course, lab: Lab) -> None:
        outcomes = grade_class(course, lab, RunOptions(), self.chosen)
        self.log.info("%s\n%s\n%s", lab.name, class_table(outcomes), moved_marks(outcomes))
        refuse_errors(outcomes)


class GenerateFeedback(_Takeover):
    def convert(self, course: Course, lab: Lab) -> None:
        refresh_feedback(course, lab, self.chosen)
        self.log.info("%s: the feedback is up to date", lab.name)
