"""Start a course, or a lab in one."""

from torchgrade.scaffold._course import start_course

__all__ = ["start_course"]
