import math

import numpy as np
import pytest
import torch

from torchgrade.grader import AnswerError, Opaque, assert_close, is_close, likely, once, seeding
from torchgrade.grader.failures import CheckFailed

ROW = torch.tensor([1.0, 2.0])


@pytest.mark.parametrize(
    ("got", "want", "verdict"),
    [
        (ROW + 1e-6, ROW.double(), True),
        (ROW + 1e-2, ROW, False),
        (ROW[:, None], ROW, False),
        (ROW.numpy(), ROW, False),
        (ROW * math.nan, ROW, False),
        (ROW, ROW * math.inf, False),
        (ROW * math.inf, ROW * math.inf, True),
        (torch.tensor(0.5), 0.5, True),
        (np.float32(0.5), 0.5, True),
        (torch.tensor([0.5]), 0.5, False),
        (0.5, torch.tensor(0.5), False),
        (10**400, 0.5, False),
        ("0.5", 0.5, False),
        (Opaque("Anything"), ROW, False),
    ],
)
def test_closeness(got, want, verdict):
    assert is_close(got, want) is verdict


@pytest.mark.parametrize(
    ("got", "observed", "cause"),
    [
        (torch.tensor([1.1, 5.0]), "at index [1] is 5, where 2 is right", "general"),
        (torch.tensor([math.nan, 5.0]), "at index [0] is nan", "general"),
        (-ROW, "is -2, where 2", "sign"),
        (ROW.sum(), "is (), not (2,)", "summed"),
        (3.0, "gives a number, not a tensor", "summed"),
        (None, "gives None", "Is a `return` missing?"),
    ],
)
def test_a_failure_says_what_was_seen_and_why(got, observed, cause):
    with pytest.raises(CheckFailed) as failure:
        assert_close(got, ROW, "general", lookalikes={"sign": -ROW, "summed": ROW.sum})
    assert observed in failure.value.observed
    assert failure.value.cause == cause


def test_close_values_are_shown_with_the_digits_that_differ():
    with pytest.raises(CheckFailed, match="is 2.000000012, where 2 is right"):
        assert_close(2.000000012, 2.0, "", rtol=0, atol=0)


def test_the_innermost_matching_cause_is_given():
    with (
        pytest.raises(AnswerError) as raised,
        likely("outer"),
        likely("shapes", when="size"),
        likely("indices", when="IndexError"),
    ):
        raise AnswerError("RuntimeError", "The size of tensor a")
    assert raised.value.cause == "shapes"


def test_once_depends_on_the_secret_alone_and_leaves_the_stream_alone():
    draw = once(lambda: torch.rand(3))
    drawn = []
    for secret in ("one", "two", "one"):
        seeding.use_secret(secret)
        torch.rand(1)
        before = torch.get_rng_state()
        drawn.append(draw().tolist())
        assert torch.equal(torch.get_rng_state(), before)
        assert draw() is draw()
    assert drawn[0] == drawn[2] != drawn[1]
