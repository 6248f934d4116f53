"""Most answers in this lab return two things."""

from torchgrade.grader import fail


def as_pair(got, first, second, what="The result"):
    if not isinstance(got, tuple | list) or len(got) != 2:
        fail(f"{what} is not a pair.", f"Two things are wanted: {first}, then {second}.")
    return got
