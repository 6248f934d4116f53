"""Results into nbgrader's `gradebook.db` and `autograded/`, and each student's standing out."""

from torchgrade.record.book import standings
from torchgrade.record.standing import Standing

__all__ = ["Standing", "standings"]
