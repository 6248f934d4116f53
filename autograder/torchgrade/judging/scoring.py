"""From what each check raised to marks and messages. Points come only from a check that passed."""

from collections.abc import Sequence
from dataclasses import replace

from torchgrade.grader.failures import AnswerError, CheckFailed
from torchgrade.judging.check import Check
from torchgrade.lab import Exercise
from torchgrade.results import CheckResult, ExerciseResult
from torchgrade.text import printable

LONGEST_MESSAGE = 700


def outcome(check: Check, raised: BaseException | None) -> CheckResult:
    match raised:
        case None:
            return CheckResult(check.name, check.title, passed=True)
        case CheckFailed():
            return replace(failed(check, raised.observed, raised.cause), hit_limit=raised.hit_limit)
        case AnswerError():
            return failed(check, str(raised), raised.cause or _usual_cause(raised))
        case AssertionError():
            return failed(check, "", str(raised) or "The result is not the one that was promised.")
    # The text of the grader's own exception could hold an expected value.
    unread = failed(
        check,
        f"This check could not read what your code gave back ({type(raised).__name__}).",
        "Compare the types and shapes that you return with the statement.",
    )
    return replace(unread, needs_review=True)


def failed(check: Check, observed: str, cause: str) -> CheckResult:
    return CheckResult(check.name, check.title, False, one_line(observed), one_line(cause))


def score(
    exercise: Exercise, checks: Sequence[Check], outcomes: Sequence[CheckResult]
) -> ExerciseResult:
    pairs = list(zip(checks, outcomes, strict=False))
    if not any(one.passed for check, one in pairs if not check.is_side_promise):
        withheld = "This counts only once one of the exercise's main checks passes."
        pairs = [
            (check, failed(check, withheld, "") if one.passed else one) for check, one in pairs
        ]
    earned = sum(check.weight for check, one in pairs if one.passed)
    share = earned / sum(check.weight for check in checks)
    points = exercise.points if share == 1 else round(exercise.points * share, 2)
    return ExerciseResult(exercise.id, points, exercise.points, tuple(one for _, one in pairs))


def one_line(text: str) -> str:
    return " ".join(printable(text[:LONGEST_MESSAGE]).split())


def _usual_cause(error: AnswerError) -> str:
    if error.kind == "NameError":
        return (
            "It uses a name that no cell defines. Restart the kernel and run all cells to see it."
        )
    if error.kind == "RecursionError":
        return "It calls itself without end."
    return "It fails on an input that the statement allows."
