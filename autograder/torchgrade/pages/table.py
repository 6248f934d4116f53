"""What `grade` prints: a line a student, and whose marks moved."""

from collections import Counter
from collections.abc import Sequence
from textwrap import shorten

from torchgrade.record.late import days_late
from torchgrade.record.outcome import Outcome
from torchgrade.text import aligned, counted, points_or_dash, points_text

LONGEST_REMARK = 100
MOST_NAMED = 3


def class_table(outcomes: Sequence[Outcome]) -> str:
    rows = [("student", "status", "score", "late", "points lost in"), *map(_row, outcomes)]
    statuses = Counter(row[1] for row in rows[1:])
    counts = ", ".join(f"{count} {status}" for status, count in sorted(statuses.items()))
    advice = " Mark the written answers in Formgrader." * ("unmarked" in statuses)
    return f"{aligned(rows)}\n\n{counted(len(outcomes), 'submission')}: {counts}.{advice}"


def moved_marks(outcomes: Sequence[Outcome]) -> str:
    """Whose marks a regrade changed, or "" if this was everyone's first grading."""
    if not any(outcome.is_regrade for outcome in outcomes):
        return ""
    rows = [
        (
            outcome.standing.student,
            name,
            " -> ".join(map(points_or_dash, move)),
            _kept(outcome, name),
        )
        for outcome in outcomes
        for name, move in outcome.moved.items()
    ]
    students = counted(len({row[0] for row in rows}), "student")
    return f"Marks moved for {students}:\n{aligned(rows)}" if rows else "No marks moved."


def _row(outcome: Outcome) -> tuple[str, ...]:
    standing = outcome.standing
    if standing.total is None:
        cause = shorten(" ".join(outcome.notes), LONGEST_REMARK, placeholder=" ...")
        return standing.student, standing.status, "-", "", cause
    marked = {name: mark for name, mark in standing.marks.items() if mark.score is not None}
    out_of = sum(mark.max_score for mark in marked.values())
    score = f"{points_text(standing.total)} / {points_text(out_of)}"
    late = counted(days_late(standing.seconds_late), "day") if standing.seconds_late else ""
    penalty = f" (-{points_text(standing.penalty)})" if standing.penalty else ""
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


def _kept(outcome: Outcome, name: str) -> str:
    manual = outcome.standing.marks[name].manual
    return "" if manual is None else f"(the manual mark, {points_text(manual)}, still counts)"
