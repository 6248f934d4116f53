"""Results into nbgrader's `gradebook.db` and `autograded/`, and each student's standing out."""

from torchgrade.record.book import standings
from torchgrade.record.database import open_gradebook
from torchgrade.record.standing import Mark, Standing

__all__ = ["Mark", "Standing", "open_gradebook", "standings"]
