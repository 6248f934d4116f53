"""Where one student stands in one lab."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from torchgrade.results import Result

Status = Literal["missing", "ungraded", "unreadable", "error", "unmarked", "graded"]


@dataclass(frozen=True)
class Mark:
    """One exercise or written question."""

    max_score: float
    auto: float | None = None
    manual: float | None = None
    extra: float = 0
    comment: str = ""
    outdated: bool = False  # the answer has changed since the manual mark was given

    @property
    def score(self) -> float | None:
        given = self.auto if self.manual is None else self.manual
        return None if given is None else round(given + self.extra, 2)

    @property
    def awaits_marker(self) -> bool:
        return self.score is None or self.outdated


@dataclass(frozen=True)
class Standing:
    student: str
    first_name: str
    last_name: str
    email: str
    lms_user_id: str
    status: Status
    marks: dict[str, Mark]  # by exercise or question id, in the lab's order
    timestamp: datetime | None = None
    seconds_late: float = 0
    lateness_is_guessed: bool = False  # the LMS said "late", and not by how much
    penalty: float = 0

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.student

    @property
    def max_score(self) -> float:
        return sum(mark.max_score for mark in self.marks.values())

    @property
    def earned(self) -> float:
        return round(sum(mark.score or 0 for mark in self.marks.values()), 2)

    @property
    def total(self) -> float | None:
        """After the late penalty. None, never 0, for work that has not been judged."""
        if self.status not in ("unmarked", "graded"):
            return None
        return round(self.earned - self.penalty, 2)


@dataclass(frozen=True)
class Judgement:
    """What grading found, kept so that pages can be made again without the engine."""

    result: Result
    written: dict[str, str]  # Markdown, by question id

    @property
    def answers(self) -> dict[str, str]:
        return {one.id: one.code for one in self.result.exercises} | self.written


def to_review(standing: Standing, result: Result) -> dict[str, str]:
    """The exercises that a check could not judge and no marker has, each with what it said."""
    return {
        exercise.id: check.message
        for exercise in result.exercises
        for check in reversed(exercise.checks)
        if check.needs_review and standing.marks[exercise.id].manual is None
    }
