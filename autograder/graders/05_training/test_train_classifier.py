import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import fail, once, record_margin, seconds, side_promise, weight

# Three times what the statement allows, for a grading machine slower than the learner's.
pytestmark = seconds(15)

TRAINING, HELD_OUT = 600, 2000


@once
def points():
    """The lab's rule in secret axes, so that it has to be learnt."""
    x = torch.randn(TRAINING + HELD_OUT, 5)
    y = (x[:, 0] * x[:, 1] + x[:, 2] * x[:, 3] + x[:, 4] / 2 > 0).float()
    return x @ torch.linalg.qr(torch.randn(5, 5)).Q, y


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden, self.output = nn.Linear(5, 300), nn.Linear(300, 1)
        self.first_backward = []

    def forward(self, x):
        p = self.output(self.hidden(x).relu()).sigmoid().view(-1)
        if p.requires_grad and not self.first_backward:
            p.register_hook(lambda gradient: self.first_backward.extend([p.detach(), gradient]))
        return p


def train(train_classifier, x, y, device):
    model = Network().to(device)
    given = [x.to(device, copy=True), y.to(device, copy=True)]
    train_classifier(model, *given)
    kept = given[0].cpu().equal(x) and given[1].cpu().equal(y)
    parameters = [one.detach() for one in model.parameters()]
    return {"parameters": parameters, "first_backward": model.first_backward[:2], "kept": kept}


def training(answer, device):
    x, y = points()
    return answer.shared(train, x[:TRAINING], y[:TRAINING], device)


def assert_reaches(threshold, answer, device):
    x, y = points()
    trained = training(answer, device)["parameters"]
    if [tuple(one.shape) for one in trained] != [(300, 5), (300,), (1, 300), (1,)]:
        fail("The model's layers were replaced.", "Train the network that is passed in.")
    w1, b1, w2, b2 = (one.float() for one in trained)
    scores = F.linear(F.linear(x[TRAINING:], w1, b1).relu_(), w2, b2).squeeze(1)
    accuracy = ((scores > 0) == y[TRAINING:]).float().mean().item()
    record_margin(f"accuracy for {threshold}", accuracy, threshold)
    if accuracy < threshold:
        fail(
            f"The accuracy on new points is {accuracy:.3f}.",
            "The model that was passed in has learnt little or nothing from `x` and `y`."
            if accuracy < 0.62
            else "It has begun to learn: the steps are likely too few, too small or too large.",
        )


@weight(2)
def test_beats_a_line(answer, device):
    """Reaches an accuracy of 0.8 on new points"""
    assert_reaches(0.8, answer, device)


@weight(2)
def test_learns_the_rule(answer, device):
    """Reaches an accuracy of 0.9 on new points"""
    assert_reaches(0.9, answer, device)


@side_promise
def test_loss(answer, device):
    """Trains on the binary cross-entropy of the model's probabilities, with the data as given"""
    assert training(answer, device)["kept"], "`x` or `y` was changed in place."
    if seen := training(answer, device)["first_backward"]:
        p, gradient = seen
        # The gradient of BCE is -c/p where the label is 1 and c/(1 - p) where it is 0, for one c.
        scales = gradient.abs() * torch.where(gradient < 0, p, 1 - p)
        assert scales.max() <= 1.01 * scales.min(), (
            "The gradient is not that of binary cross-entropy on probabilities. "
            "A loss that takes logits would apply the sigmoid a second time."
        )
