from torchgrade.grader import side_promise, weight

from ..architecture import assert_computes, assert_parameters, assert_trainable
from .dense import TAGGER_RATES, TAGGER_SIZES, design, layers
from .dropout_rates import assert_dropout

TAGGER = design(TAGGER_SIZES)


def stand_in():
    return layers(TAGGER_SIZES, TAGGER_RATES)


@weight(2)
def test_parameters(answer, device):
    """Registers the 57,102 parameters of the five layers"""
    assert_parameters(answer, TAGGER, device)


@weight(3)
def test_layers(answer, device):
    """Computes the stated raw scores in eval mode"""
    batches = [TAGGER.batch(8), 1e5 * TAGGER.batch(20), TAGGER.batch(1), TAGGER.batch(1100)]
    assert_computes(answer, TAGGER, batches, [False] * 4, device)


@weight(3)
def test_dropout(answer, device):
    """Drops 0.2 after the second hidden layer and 0.1 after the fourth, and nothing else"""
    assert_dropout(answer, TAGGER, TAGGER_RATES, device)


@side_promise
def test_trainable(answer, device):
    """Gradients reach every parameter"""
    assert_trainable(answer, TAGGER, device)
