import torch
import torch.nn.functional as F

from torchgrade.grader import fail, heavy, once, record_margin, seconds, side_promise, weight

from ..adam_loop import (
    BATCH_SIZE,
    EPOCHS,
    LR,
    STEPS,
    Spy,
    assert_adam_steps,
    assert_epochs,
    assert_losses_reported,
    problem,
)
from ..heldout import jets
from .dense import TAGGER_RATES, TAGGER_SIZES, layers

TOO_LITTLE = "The network learns too little: the checks on the loop's steps may say why."


def train_spy(train_tagger, x, y, start, device):
    model, losses = Spy(start, log_probabilities=False).to(device), []
    given = x.to(device, copy=True), y.to(device, copy=True)
    train_tagger(model, *given, EPOCHS, BATCH_SIZE, LR, losses.append)
    return {**model.report(losses), "data": given}


def train_and_score(train_tagger, model, x, y, test_x, device):
    train_tagger(model.to(device), x.to(device), y.to(device), 4, 500, 2e-3, lambda loss: None)
    with torch.inference_mode():
        return torch.cat([model.eval()(batch.to(device)) for batch in test_x.split(500)])


@once
def real_job():
    """The grader's own network, so that a mistake in `TopTagger` costs nothing here."""
    data = jets()
    std, mean = torch.std_mean(data.train_x, dim=0)
    x, test_x = (data.train_x - mean) / std, (data.test_x - mean) / std
    return layers(TAGGER_SIZES, TAGGER_RATES), x, data.train_y, test_x


@weight(2)
def test_epochs(answer, device):
    """Visits every sample once an epoch, in new batches, in training mode"""
    assert_epochs(answer.shared(train_spy, *problem(), device))


@weight(3)
def test_steps(answer, device):
    """Takes one Adam step a batch on the cross-entropy"""
    assert_adam_steps(answer.shared(train_spy, *problem(), device), [LR] * STEPS, {})


def test_losses(answer, device):
    """Hands each batch's loss to `on_step` as a plain number"""
    assert_losses_reported(answer.shared(train_spy, *problem(), device))


@side_promise
def test_afterwards(answer, device):
    """Leaves the model in eval mode, and the data as it was"""
    run = answer.shared(train_spy, *problem(), device)
    assert not run["final_mode"], "The model is left in training mode, with its dropout active."
    assert all(map(torch.equal, run["data"], problem())), "`x` or `y` was changed in place."


@heavy
@seconds(30)
@weight(2)
def test_accuracy(answer, device):
    """Tags 93.8% of unseen jets correctly, which a linear model does not"""
    scores = answer.shared(train_and_score, *real_job(), device)
    accuracy = (scores.argmax(1) == jets().test_y).float().mean().item()
    record_margin("jet accuracy", accuracy, 0.938)
    if accuracy < 0.938:
        fail(f"After four epochs, {accuracy:.1%} of unseen jets were tagged correctly.", TOO_LITTLE)


@heavy
@seconds(30)
def test_cross_entropy(answer, device):
    """Reaches a cross-entropy of 0.17 on unseen jets, which a linear model does not"""
    scores = answer.shared(train_and_score, *real_job(), device)
    loss = F.cross_entropy(scores, jets().test_y).item()
    record_margin("jet cross-entropy", loss, 0.17)
    if not loss <= 0.17:
        fail(f"After four epochs, the cross-entropy on unseen jets was {loss:.3f}.", TOO_LITTLE)
