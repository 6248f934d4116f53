import numpy as np
import pytest
import torch

from torchlabs.checking import expect, expect_error, require

NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (torch.tensor([1.00001]), torch.tensor([1.0])),
        (torch.ones(2, requires_grad=True) * 1, torch.ones(2, dtype=torch.float64)),
        (torch.ones(2, dtype=torch.bfloat16), torch.ones(2)),
        (torch.tensor([-INF, NAN]), torch.tensor([-INF, NAN])),
        (torch.tensor([True, False]), torch.tensor([True, False])),
        (torch.ones(0, 3), torch.ones(0, 3)),
        (np.array([1.0, 2.0]), np.array([1, 2])),
        (torch.tensor(0.5), 0.5),
        (np.float32(0.1), 0.1),
        (np.bool_(True), True),
        (1e-9, 0),
        (INF, INF),
        (torch.Size([2, 3]), (2, 3)),
        ([0.1 + 0.2, torch.ones(1)], (0.3, torch.ones(1))),
        ({"b": 2, "a": 0.1 + 0.2}, {"a": 0.3, "b": 2}),
        (torch.float32, torch.float32),
        (None, None),
    ],
)
def test_values_that_agree(got, want):
    assert expect(got, want) is None


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (torch.tensor([1.01]), torch.tensor([1.0])),
        (torch.tensor([NAN]), torch.tensor([1.0])),
        (torch.tensor([57_100]), torch.tensor([57_102])),
        (torch.ones(2, 1), torch.ones(2)),
        (np.ones(2), torch.ones(2)),
        (torch.ones(2), np.ones(2)),
        (None, torch.ones(2)),
        (torch.ones(2), 1.0),
        (torch.ones(2), None),
        (57_100, 57_102),
        (NAN, 0.5),
        (1e30, INF),
        ("1", 1),
        (False, True),
        ((1, 2, 3), (1, 2)),
        ((1, 3), (1, 2)),
        (torch.ones(2), (1, 1)),
        ((torch.ones(2),), 1.0),
        ({"a": 1, "b": 1}, {"a": 1}),
        ({"a": 2}, {"a": 1}),
        (torch.float64, torch.float32),
    ],
)
def test_values_that_differ(got, want):
    with pytest.raises(AssertionError):
        expect(got, want)


def test_a_wrong_shape_is_named():
    with pytest.raises(AssertionError, match=r"should be `\(2,\)`, not `\(2, 1\)`"):
        expect(torch.ones(2, 1), torch.ones(2))


def test_small_variables_of_the_call_are_shown():
    x, big, dim = torch.tensor([1, 2]), torch.ones(1000), 7
    with pytest.raises(AssertionError) as failure:
        expect(len(x) + len(big), dim, call="f(x, big, dim=0)")
    assert dict(failure.value.facts) == {
        "call": "f(x, big, dim=0)",
        "x": "tensor([1, 2])",
        "expected": "7",
        "got": "1002",
    }


def test_require_says_what_was_seen():
    require(torch.tensor(True), "unseen")
    with pytest.raises(AssertionError, match="It ran twice"):
        require(0, "It ran twice")


def test_expect_error_wants_that_very_error():
    with expect_error(ValueError, "f()"):
        raise ValueError
    with pytest.raises(AssertionError), expect_error(ValueError, "f()"):
        pass
    with pytest.raises(KeyError), expect_error(ValueError, "f()"):
        raise KeyError


def test_an_unfinished_stub_is_not_the_expected_error():
    with pytest.raises(NotImplementedError), expect_error(RuntimeError, "f()"):
        raise NotImplementedError()
