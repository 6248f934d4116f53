"""Tell a Python loop from tensor operations: only a loop runs more lines on a larger input."""

import sys


def lines_run(function, args):
    count = 0

    def tracer(frame, event, value):
        nonlocal count
        count += 1
        return tracer

    sys.settrace(tracer)
    try:
        function(*args)
    finally:
        sys.settrace(None)
    return count


def extra_lines(function, small, large):
    function(*small)  # a first call may import something
    return lines_run(function, large) - lines_run(function, small)


def assert_no_loop(answer, small, large):
    """Each axis that may not be looped over must be at least ten longer in `large`."""
    assert answer.probe(extra_lines, small, large) < 10, (
        "More points made your code run more lines of Python, so it probably loops over them."
    )
