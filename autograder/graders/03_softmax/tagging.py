"""The jets that the two training exercises must learn to tag."""

from torchgrade.grader import assert_tensor, fail, once, record_margin

from ..heldout import jets

TRAINING_JETS = 1000
LR = 0.5
STEPS = 4
# Over 20 samples of training jets this gives 0.929 +- 0.001; one step gives 0.86.
FAIR, GOOD = 0.80, 0.92


@once
def standardised_jets():
    split = jets()
    mean, std = split.train_x.mean(0), split.train_x.std(0)
    x, y = split.train_x[:TRAINING_JETS], split.train_y[:TRAINING_JETS].clone()
    return (x - mean) / std, y, (split.test_x - mean) / std, split.test_y.bool()


def assert_tags_jets(weights, bias, threshold):
    """Judges a (D, 2) weight and a bias here, so that the held-out jets never leave."""
    x, _, test_x, test_y = standardised_jets()
    cause = "Training changed the shape of a parameter."
    assert_tensor(weights, cause, shape=(x.shape[1], 2))
    assert_tensor(bias, cause, shape=(2,))
    lead_of_top = test_x @ weights.detach().float().diff()[:, 0] + bias.detach().diff()
    accuracy = int(((lead_of_top > 0) == test_y).count_nonzero()) / len(test_y)
    record_margin("held-out accuracy", accuracy, threshold)
    if accuracy < threshold:
        fail(
            f"It tags {accuracy:.1%} of held-out jets correctly, short of {threshold:.0%}.",
            "The loss is not being driven down: see whether it falls from step to step.",
        )
