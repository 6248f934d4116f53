"""Start a course or a lab, and pack labs for students."""

from torchgrade.scaffold._course import bundled_course, start_course
from torchgrade.scaffold._handout import write_handout
from torchgrade.scaffold._lab import start_lab

__all__ = ["bundled_course", "start_course", "start_lab", "write_handout"]
