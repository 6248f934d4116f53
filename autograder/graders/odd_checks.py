"""The unusual cases that a loop must handle, and what it should give on each.

Nothing here may be named by a probe.
"""

import math

import torch

from torchgrade.grader import AnswerError, assert_close, likely, once

from .odd_batches import STRIDE, Case, each_case

RTOL = 1e-5
MIXED_MODES = "Every layer should be switched, even one that came in another mode than its model."
DROPPED = "A loader with `drop_last` yields fewer samples than its dataset or sampler holds."


def draw_case(cause, sizes=(2,), shape=(3,), *, dropped=0, **options):
    """Samples without near ties, of which two in three are predicted rightly in eval mode."""
    count, classes = sum(sizes) + dropped, math.prod(shape)
    best = torch.randint(classes, (count,))
    best[0] = classes - 1
    best[best * 2 == classes - 1] = 0  # the middle class would be predicted in either mode
    x = torch.rand(count, classes) + 0.5 + 2 * torch.eye(classes)[best]
    best[1::3] = (best[1::3] + 1) % classes
    return Case(cause, x.view(count, *shape), best, sizes, **options)


@once
def loader_cases():
    return [
        draw_case(
            "Batches may be of any sizes, and every sample counts the same.", (1, 2100, 3), (2,)
        ),
        draw_case(DROPPED, (3,), dropped=2),
        draw_case("Inputs of any shape should reach the model as they are.", (1,), (1, 20, 15)),
        draw_case(MIXED_MODES, (1,), mixed_modes=True),
    ]


@once
def loss_cases():
    return [
        draw_case(
            "A tiny loss should not be rounded, or treated specially.", scale=1e-12, epochs=2
        ),
        draw_case("A huge or negative loss, and its gradient, should not be clipped.", scale=-1e9),
        draw_case("An infinite loss should not be treated specially.", offset=math.inf, epochs=3),
        draw_case("A loss of NaN should not be treated specially.", offset=math.nan, epochs=2),
    ]


@once
def score_cases():
    tie = "When scores tie, still only one class is predicted."
    close = "Scores may be large or close together, and the accuracy may be 0."
    negative = draw_case("Scores may all be negative. An accuracy should not be rounded.", (7,))
    return [
        Case(tie, torch.ones(3, 3), torch.arange(3), (3,)),
        negative._replace(x=negative.x - 1000),
        Case(close, torch.tensor([[1, 1.0002], [5000, 5001]]), torch.tensor([0, 0]), (2,)),
    ]


@once
def dtype_cases():
    cause = "`x` and `y` may have any dtype and shape, and should be passed on as they are."
    zeros = torch.zeros(2, dtype=torch.int64)
    return [
        Case(cause, torch.rand(3, 2).double(), torch.rand(3, 4).double(), (2, 1)),
        Case("Integer inputs and a loss of 0 are allowed. " + cause, zeros, zeros[:, None], (2,)),
    ]


@once
def long_run():
    cause = "A long run should get no extras, such as a stop or a schedule, whatever its results."
    return draw_case(cause, (1,), scale=1e6, epochs=13)


def outcomes(answer, probe, cases):
    """Pairs each case with `probe(students_object, case)`, in one round trip if nothing raises."""
    try:
        return list(zip(cases, answer.probe(each_case, probe, cases), strict=True))
    except AnswerError:
        for case in cases:
            with likely(case.cause):
                answer.probe(probe, case)
        raise


def assert_value(got, want, case, what, rtol=RTOL):
    if isinstance(got, float):
        # A running mean may turn infinity into NaN.
        neither_is_finite = not (math.isfinite(got) or math.isfinite(want))
        if neither_is_finite or math.isclose(got, want, rel_tol=rtol):
            return
    assert_close(got, want, case.cause, what=what, rtol=rtol, atol=0)


def mean_loss(case, steps_before, training):
    count = sum(case.sizes)
    x = case.x.numpy().reshape(len(case.x), -1)[:count, -1 if training else 0]
    if training:
        steps_before += sum(step * size for step, size in enumerate(case.sizes)) / count
    unscaled = x.mean(dtype=float) + case.y.numpy()[:count].mean() + STRIDE * steps_before
    return float(case.scale * unscaled + case.offset)


def assert_measured_loss(got, case, what, epochs_done=0):
    assert_value(got, mean_loss(case, epochs_done * len(case.sizes), False), case, what)


def assert_training_loss(got, case, what, epochs_done=0, rtol=RTOL):
    assert_value(got, mean_loss(case, epochs_done * len(case.sizes), True), case, what, rtol)


def assert_measured_accuracy(got, case, what):
    hits = case.x.numpy().reshape(len(case.x), -1).argmax(1) == case.y.numpy()
    assert_value(got, float(hits[: sum(case.sizes)].mean()), case, what)


def assert_trained_weight(got, case, epochs=1):
    assert_value(got, STRIDE * len(case.sizes) * epochs, case, "the weight after training")


def assert_history(history, trained_weight, case):
    """A fit that trained and validated on the case's loader has a true record of each epoch."""
    assert_value(len(history), case.epochs, case, "the number of epochs recorded")
    for done, record in enumerate(history):
        assert_training_loss(record.get("train_loss"), case, "`train_loss`", done)
        assert_measured_loss(record.get("valid_loss"), case, "`valid_loss`", done + 1)
    assert_trained_weight(trained_weight, case, case.epochs)
