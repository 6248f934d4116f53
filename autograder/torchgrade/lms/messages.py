"""What `collect` and `export` tell the instructor."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from torchgrade.lms.attempts import Outcome
from torchgrade.lms.collect import Collection
from torchgrade.lms.filling import Filling
from torchgrade.text import counted, points_text

OUTCOMES: dict[Outcome, str] = {
    "new": "new",
    "replaced": "replaced by a newer attempt",
    "unchanged": "unchanged",
    "older": "older than what is here",
}
CAUSES = {
    "missing": "nothing handed in",
    "ungraded": "not graded yet: run `torchgrade grade`",
    "unreadable": "the notebook is unreadable",
    "error": "grading failed, through no fault of the student",
    "unmarked": "a written answer is unmarked: mark it in Formgrader, or use --autograded-only",
    "excused": "excused in the LMS",
}
MOST_NAMES = 20


def describe_collection(collection: Collection, lab: str) -> Iterator[str]:
    by_reason = defaultdict(list)
    for path, why in sorted(collection.left_out):
        by_reason[why].append(path)
    for why, paths in by_reason.items():
        yield f"Not placed ({why}):"
        yield from (f"  {path}" for path in paths)
    counts = Counter(collection.outcomes.values())
    outcomes = ", ".join(f"{counts[one]} {text}" for one, text in OUTCOMES.items() if counts[one])
    students = counted(len(collection.outcomes), "student")
    yield f"Collected {lab} from {collection.lms}, for {students}: {outcomes}."
    if collection.without_notebook:
        yield f"Handed in no notebook: {names(collection.without_notebook)}."
    if collection.late:
        yield f"Late by Canvas's mark, which counts as one day: {names(collection.late)}."


def describe_filling(filling: Filling) -> Iterator[str]:
    worksheet = filling.worksheet
    if filling.grades and worksheet.maximum not in (None, 0, filling.out_of):
        ours, theirs = points_text(filling.out_of), points_text(worksheet.maximum)
        yield f"Scaled from {ours} points to the {theirs} that {worksheet.lms} has."
    if filling.capped:
        yield f"Cut to the maximum, above which Moodle takes no grade: {names(filling.capped)}."
    for status, students in sorted(filling.untouched.items()):
        yield f"Left as it was for {len(students)} ({CAUSES[status]}): {names(students)}."
    if filling.not_listed:
        yield f"Handed in, but match no row of the file: {names(filling.not_listed)}."


def names(students: list[str]) -> str:
    more = len(students) - MOST_NAMES
    return ", ".join(students[:MOST_NAMES]) + (f" and {more:,} more" if more > 0 else "")
