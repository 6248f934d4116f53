import pickle
import sys
from types import ModuleType

import numpy as np
import pytest
import torch

from torchgrade.grader import Answer, once
from torchgrade.sandbox.requests import GRADERS, encode

GRID = torch.arange(24.0).reshape(4, 6)


def test_a_view_carries_nothing_of_the_tensor_behind_it():
    table = torch.tensor([[1.0, 2.0, 777.0], [3.0, 4.0, 777.0]])
    label = np.float32(777).tobytes()
    assert label in encode(table)
    assert label not in encode(table[:, :2])


@pytest.mark.parametrize(
    "tensor",
    [
        GRID.T,
        GRID[:, ::2],
        GRID[0, 0],
        GRID[:0],
        GRID.bfloat16(),
        GRID > 3,
        torch.nn.Parameter(GRID),
    ],
)
def test_a_tensor_keeps_its_type_and_layout(tensor):
    copy = pickle.loads(encode(tensor))
    assert torch.equal(copy, tensor)
    for quality in (type, torch.Tensor.stride, lambda one: (one.dtype, one.requires_grad)):
        assert quality(copy) == quality(tensor)


def test_overlapping_views_keep_their_values():
    for view in (GRID[0].expand(3, 6), GRID.unfold(1, 3, 1)):
        assert torch.equal(pickle.loads(encode(view)), view)


def test_secrets_cannot_travel_by_accident(monkeypatch):
    helpers, labels = ModuleType(f"{GRADERS}.helpers"), [1, 0]
    monkeypatch.setitem(sys.modules, helpers.__name__, helpers)
    with pytest.raises(TypeError, match="whole module"):
        encode(helpers)
    with pytest.raises(TypeError, match="@once"):
        encode(once(list))
    with pytest.raises(TypeError, match="closure"):
        Answer(print, "cpu", {}).probe(lambda answer: labels)
