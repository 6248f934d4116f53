import torch
from torch import nn
from torch.utils.data import DataLoader

from torchgrade.grader import assert_close, on_cpu, weight

from .pretend import pretend_fit, pretend_learner

pytestmark = on_cpu

# Each fit's epochs, learning rate and batches an epoch.
FITS = [(4, 0.3, 3), (2, 0.07, 5)]


def falling(progress):
    return 1.5 - progress - progress**2 / 4


def rates_used(schedule_class):
    """For each fit, the rates of two parameter groups at every step."""

    def step():
        rates[-1].append([float(group["lr"]) for group in learn.opt.param_groups])
        learn.opt.step()

    callback, model, rates = schedule_class(falling), nn.Linear(1, 1), []
    for epochs, lr, batches in FITS:
        opt = torch.optim.SGD([{"params": [model.weight]}, {"params": [model.bias]}], lr=lr)
        train = DataLoader(range(2 * batches - 1), batch_size=2)
        learn = pretend_learner(model, train, lr, opt=opt)
        rates.append([])
        for _ in pretend_fit(callback, learn, epochs, step):
            learn.results = {"train_loss": 1.0, "valid_loss": 1.0}
    return [torch.tensor(steps, dtype=torch.float64) for steps in rates]


def assert_rates(got, fit, cause):
    epochs, lr, batches = fit
    total = epochs * batches
    steps = torch.arange(total, dtype=torch.float64)
    factors = falling(steps / total)
    lookalikes = {
        "The optimizer's rate never changed: it reads the one in its parameter groups.": lr
        * torch.ones(total),
        "The schedule is one step ahead: the first step is number 0.": lr
        * falling((steps + 1) / total),
        "The factors multiply up, each applied to the rate before it.": lr * factors.cumprod(0),
        "This is the factor alone, not applied to the fit's learning rate.": factors,
        "The progress is measured against one epoch, not the whole fit.": lr
        * falling(steps / batches),
        "The progress moves only once an epoch.": lr * falling(steps // batches / epochs),
    }
    want = lr * factors
    assert_close(got, want, cause, what="the steps' learning rates", lookalikes=lookalikes)


@weight(4)
def test_every_step(answer):
    """Gives each step its rate from the schedule"""
    cause = "Compare your progress with k / T, where T counts batches."
    assert_rates(answer.shared(rates_used)[0][:, 0], FITS[0], cause)


def test_every_group(answer):
    """Sets every parameter group"""
    rates = answer.shared(rates_used)[0]
    assert rates[:, 0].equal(rates[:, 1]), "Only one of two parameter groups follows the schedule."
    assert len(rates.unique()) > 1, "The optimizer's rate never changed."


@weight(2)
def test_second_fit(answer):
    """Starts again with each fit"""
    first, second = answer.shared(rates_used)
    assert_rates(first[:, 0], FITS[0], "Compare your progress with k / T, where T counts batches.")
    assert_rates(second[:, 0], FITS[1], "Something is left over from the fit before.")
