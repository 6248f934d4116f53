"""All that a grader imports. docs/writing-graders.md is the guide."""

from torchgrade.grader.answer import Answer
from torchgrade.grader.comparing import assert_close, assert_number, assert_tensor, is_close
from torchgrade.grader.failures import AnswerError, builds_on, fail, likely
from torchgrade.grader.known import right, wrong
from torchgrade.grader.marks import forbid, heavy, on_cpu, seconds, side_promise, weight
from torchgrade.grader.promises import (
    assert_arguments_unchanged,
    assert_follows_device,
    assert_gradients,
)
from torchgrade.grader.seeding import once, record_margin
from torchgrade.sandbox.replies import Opaque

__all__ = [
    "Answer",
    "AnswerError",
    "Opaque",
    "assert_arguments_unchanged",
    "assert_close",
    "assert_follows_device",
    "assert_gradients",
    "assert_number",
    "assert_tensor",
    "builds_on",
    "fail",
    "forbid",
    "heavy",
    "is_close",
    "likely",
    "on_cpu",
    "once",
    "record_margin",
    "right",
    "seconds",
    "side_promise",
    "weight",
    "wrong",
]
