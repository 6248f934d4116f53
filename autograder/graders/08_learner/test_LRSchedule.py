import torch
from torch import nn
from torch.utils.data import DataLoader

from torchgrade.grader import assert_close, builds_on, likely, on_cpu, weight

from .pretend import pretend_fit, pretend_learner

pytestmark = on_cpu

# Each fit's epochs, learning rate and batches an epoch.
FITS = [(4, 0.3, 3), (2, 0.07, 5)]
# The same, and whether it is stopped after its first epoch.
UNUSUAL_FITS = [(3, 1e-12, 3, True), (1, 0.1, 1, False), (3, 5.0, 7, False)]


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


def from_zero(progress):
    return 100 * progress**2


def unusual_rates(schedule_class):
    """One learner's rates in a fit that is stopped, a fit of one step, and a long fit."""

    def step():
        rates.append(float(learn.opt.param_groups[0]["lr"]))
        learn.opt.step()

    callback, learn, rates = schedule_class(from_zero), pretend_learner(nn.PReLU()), []
    for epochs, learn.lr, batches, stops in UNUSUAL_FITS:
        learn.opt = torch.optim.SGD(learn.model.parameters(), lr=learn.lr)
        train = DataLoader(range(999), 2, sampler=range(2 * batches + 1), drop_last=True)
        learn.dls = learn.dls._replace(train=train)
        for _ in pretend_fit(callback, learn, epochs, step):
            learn.results, learn.should_stop = {"train_loss": 1.0, "valid_loss": 1.0}, stops
    return torch.tensor(rates, dtype=torch.float64)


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


@builds_on(test_every_step, test_second_fit)
def test_unusual_fits(answer):
    """Is exact for any rate, factor and loader, also after a fit that was stopped"""
    want = [
        lr * from_zero(step / (epochs * batches))
        for epochs, lr, batches, stops in UNUSUAL_FITS
        for step in range(batches if stops else epochs * batches)
    ]
    cause = (
        "Factors and rates may be 0, tiny or large, a loader may yield only part of its data, "
        "and a fit may end early. The formula holds all the same, with no rounding or limits."
    )
    with likely(cause):
        got = answer.probe(unusual_rates)
    want = torch.tensor(want, dtype=torch.float64)
    assert_close(got, want, cause, what="the steps' learning rates", rtol=1e-6, atol=0)
