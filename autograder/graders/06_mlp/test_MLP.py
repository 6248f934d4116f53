from dataclasses import replace

from torchgrade.grader import builds_on, likely, side_promise, weight

from ..architecture import (
    assert_computes,
    assert_output_shapes,
    assert_parameters,
    assert_trainable,
)
from ..network_probes import outputs_of
from .dense import design, layers
from .dropout_rates import assert_dropout

# Equal widths catch a repeated layer, and code that tells layers apart by their size.
SIZES = ([5, 12, 3], [7, 14, 9, 4], [10, 10, 10, 10], [4, 13, 16, 11, 15, 12, 6])
DEEP = [3, 17, 9, 16, 10, 15, 11, 14, 12, 13, 18, 8, 19, 4]
UNUSUAL_SIZES = {
    "With more than ten layers, do they still run in order?": DEEP,
    "A layer may have a single unit.": [1, 6, 1, 5, 1],
    "A layer may be of any width.": [2, 1100, 3],
}


def stand_in(in_features, hidden_sizes, out_features, dropout=0.0):
    return layers([in_features, *hidden_sizes, out_features], [dropout] * len(hidden_sizes))


def mlp(sizes, **options):
    network = design(sizes, sizes[0], sizes[1:-1], sizes[-1], **options)
    return replace(network, rival=(2, [3], 2, 0.0 if options else 0.5))


def assert_scores(answer, network, modes, device):
    """Large inputs tell ReLU from its clipped and smoothed relatives."""
    batches = [network.batch(16), 1e5 * network.batch(40), network.batch(1)]
    assert_computes(answer, network, batches, modes, device)


@weight(3)
def test_parameters(answer, device):
    """Registers a weight and a bias for every layer"""
    for sizes in (*SIZES, [3, 8, 8, 8, 8, 2]):
        assert_parameters(answer, mlp(sizes, dropout=0.25), device)


@weight(4)
def test_layers(answer):
    """Computes linear, ReLU, ..., linear, with no dropout unless asked"""
    for sizes in SIZES:
        assert_scores(answer, mlp(sizes), [True, False, True], answer.device)
    narrow = mlp([5, 8, 1])
    batches = [narrow.batch(3), narrow.batch(1)]
    assert_output_shapes(narrow.probe(answer, outputs_of, batches, answer.device), batches, 1)


@builds_on(test_layers)
def test_unusual_sizes(answer):
    """Works for many layers, for narrow and wide ones, and for a large batch"""
    for cause, sizes in UNUSUAL_SIZES.items():
        network = mlp(sizes)
        with likely(cause):
            answer.probe(outputs_of, (network.args, {}), [network.batch(2)], answer.device)
        batches = [network.batch(16), network.batch(1)]
        assert_computes(answer, network, batches, [True, False], answer.device)
    by_name = design([4, 6, 3], in_features=4, hidden_sizes=[6], out_features=3)
    assert_computes(answer, by_name, [by_name.batch(4100)], [False], answer.device)


def test_no_hidden_layers(answer, device):
    """Is a single linear layer when there are no hidden sizes"""
    cause = "`hidden_sizes` may be empty."
    with likely(cause, when="IndexError"), likely(cause, when="UnboundLocalError"):
        assert_scores(answer, mlp([6, 4], dropout=0.5), [True, False, True], device)


@weight(2)
def test_dropout_in_training(answer, device):
    """Drops units after every hidden layer in training mode, and nowhere else"""
    for sizes, rate in (([5, 7, 9, 9, 4], 0.2), ([4, 2, 3], 0.953), (DEEP, 0.004)):
        assert_dropout(answer, mlp(sizes, dropout=rate), [rate] * (len(sizes) - 2), device)


@weight(2)
def test_eval_mode(answer, device):
    """Drops nothing in eval mode"""
    assert_scores(answer, mlp(SIZES[1], dropout=0.4), [False] * 3, device)


@side_promise
def test_trainable(answer, device):
    """Gradients reach every parameter"""
    assert_trainable(answer, mlp(SIZES[1], dropout=0.3), device)
