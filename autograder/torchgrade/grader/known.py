"""Labels for known answers. `verify` reads them from the source, and never imports the file."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def wrong(check: str, *, says: str) -> Callable[[T], T]:
    """This answer must fail `check`, with a message that holds `says`."""
    return right


def right(answer: T) -> T:
    """This answer must keep every point."""
    return answer
