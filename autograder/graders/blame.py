"""Keeps a check of special cases from blaming them for a mistake that is there in every case."""

from functools import wraps

from torchgrade.grader import AnswerError


def builds_on(*basics):
    """If the decorated check fails, and one of these does too, it reports that one's failure.

    No mark changes. The basic checks take only `answer`, and run again: give them `@once` inputs.
    """

    def decorate(check):
        @wraps(check)
        def with_fair_blame(answer, **fixtures):
            try:
                check(answer, **fixtures)
            except (AssertionError, AnswerError):
                for basic in basics:
                    basic(answer)
                raise

        return with_fair_blame

    return decorate
