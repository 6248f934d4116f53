import math

import numpy as np
import torch

from torchgrade.grader import (
    fail,
    on_cpu,
    once,
    record_margin,
    side_promise,
    weight,
)

from ..special_cases import (
    is_same,
)
from .network import probabilities

pytestmark = on_cpu


@once
def problem():
    """The lab's clusters, turned and split by the secret seed, and a network to start from."""
    from sklearn.datasets import make_classification

    features, cluster = make_classification(
        n_samples=3000,
        n_features=2,
        n_redundant=0,
        n_classes=4,
        n_clusters_per_class=1,
        class_sep=1.5,
        random_state=4,
    )
    # Far enough from a half turn, which maps the clusters onto their own labels.
    angle = math.pi * (0.25 + 0.5 * torch.rand(()).item())
    turn = torch.tensor([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    order = torch.randperm(3000)
    x, y = torch.tensor(features).float() @ turn, torch.tensor(np.isin(cluster, [1, 2])).float()
    start = [0.1 * torch.randn(2, 100), torch.zeros(100), 0.1 * torch.randn(100, 1), torch.zeros(1)]
    train, test = order.split([1000, 2000])
    return start, (x[train], y[train]), (x[test], y[test])


def train(fit_network, params, x, y):
    fit_network([param.requires_grad_() for param in params], x, y)
    return {"params": params, "data": (x, y)}


def outcome(answer):
    start, (x, y), _ = problem()
    return answer.shared(train, start, x, y)


def assert_accuracy(answer, threshold):
    start, _, (x, y) = problem()
    params = [param.detach() for param in outcome(answer)["params"]]
    assert not all(map(torch.equal, params, start)), (
        "The network that was passed in did not change. Was another one trained in its place?"
    )
    assert all(param.isfinite().all() for param in params), (
        "The weights became `nan` or infinite. The learning rate is probably too high."
    )
    accuracy = ((probabilities(params, x) > 0.5) == y).float().mean().item()
    record_margin("accuracy", accuracy, threshold)
    if accuracy < threshold:
        fail(
            f"The network labels {accuracy:.1%} of unseen points correctly.",
            "It may need more steps, or a learning rate that is neither tiny nor huge.",
        )


@weight(4)
def test_beats_any_line(answer):
    """Reaches 85% on unseen points"""
    assert_accuracy(answer, 0.85)


@weight(5)
def test_separates_clusters(answer):
    """Reaches 93% on unseen points"""
    assert_accuracy(answer, 0.93)


@side_promise
def test_data_unchanged(answer):
    """Leaves `x` and `y` unchanged"""
    assert all(map(is_same, outcome(answer)["data"], problem()[1])), (
        "The training data was changed, probably by an in-place operation."
    )
