"""What `grade` prints. Plain text: a class of 2,000 takes Rich's tables seconds to lay out."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from torchgrade.pages.rendering import counted, points
from torchgrade.record.late import days_late

if TYPE_CHECKING:
    from torchgrade.pipeline import Outcome

LONGEST_REMARK = 100
MOST_NAMED = 3


def class_table(outcomes: Sequence["Outcome"]) -> str:
    rows = [("student", "status", "score", "late", "points lost in"), *map(_row, outcomes)]
    statuses = Counter(row[1] for row in rows[1:])
    counts = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
    advice = " Mark the written answers in Formgrader." * ("unmarked" in statuses)
    return f"{_aligned(rows)}\n\n{counted(len(outcomes), 'submission')}: {counts}.{advice}"


def moved_marks(outcomes: Sequence["Outcome"]) -> str:
    """Whose marks a regrade changed, or "" if this was everyone's first grading."""
    if not any(outcome.is_regrade for outcome in outcomes):
        return ""
    rows = [
        (outcome.standing.student, name, f"{points(old)} -> {points(new)}", _kept(outcome, name))
        for outcome in outcomes
        for name, (old, new) in outcome.moved.items()
    ]
    students = counted(len({row[0] for row in rows}), "student")
    return f"Marks moved for {students}:\n{_aligned(rows)}" if rows else "No marks moved."


def _row(outcome: "Outcome") -> tuple[str, ...]:
    standing = outcome.standing
    if standing.total is None:
        cause = shorten(" ".join(outcome.notes), LONGEST_REMARK, placeholder=" ...")
        return standing.student, standing.status, "-", "", cause
    marked = {name: mark for name, mark in standing.marks.items() if mark.score is not None}
    score = f"{points(standing.total)} / {points(sum(m.max_score for m in marked.values()))}"
    late = counted(days_late(standing.seconds_late), "day") if standing.seconds_late else ""
    penalty = f" (-{points(standing.penalty)})" if standing.penalty else ""
    lost = [name for name, mark in marked.items() if (mark.score or 0) < mark.max_score]
    rest = f" and {len(lost) - MOST_NAMED} more" if len(lost) > MOST_NAMED else ""
    if outcome.to_review:
        rest += f" (review by hand: {', '.join(outcome.to_review)})"
    return (
        standing.student,
        standing.status,
        score,
        late + penalty,
        ", ".join(lost[:MOST_NAMED]) + rest,
    )


def _kept(outcome: "Outcome", name: str) -> str:
    manual = outcome.standing.marks[name].manual
    return "" if manual is None else f"(the manual mark, {points(manual)}, still counts)"


def _aligned(rows: Sequence[tuple[str, ...]]) -> str:
    shown = [[printable(text) for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in shown)


def printable(text: str) -> str:
    """A student's text may hold escape codes, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
