"""What a loop over the toy problem of `loops` should give, and the likely cause if it does not.

Nothing here may be named by a probe.
"""

import torch
import torch.nn.functional as F

from torchgrade.grader import assert_close, assert_number, fail, is_close

from .loops import CLASSES, FEATURES, ROW_SCALE, Problem

NEAR_TIE = 1e-4


def draw_problem(count, misses=()):
    """A problem whose model predicts every label but those of the rows in `misses`."""
    x = torch.randn(count, FEATURES)
    x[:, 0] = torch.arange(count) / ROW_SCALE
    weights = 0.5 * torch.randn(CLASSES * (FEATURES + 1))
    y = linear(weights, x).argmax(1)
    for row in misses:
        y[row] = (y[row] + 1 + row % 2) % CLASSES
    return Problem(x, y, weights)


def linear(weights, x):
    weights = torch.as_tensor(weights, dtype=torch.float64)
    return F.linear(x.double(), weights[:-CLASSES].view(CLASSES, FEATURES), weights[-CLASSES:])


def loss_on(problem, weights, rows, loss_fn):
    return loss_fn(linear(weights, problem.x[rows]), problem.y[rows]).item()


def accuracy_on(problem, weights, rows):
    hits = linear(weights, problem.x[rows]).argmax(1) == problem.y[rows]
    return hits.double().mean().item()


def steps_of(passes):
    """The forward passes that a gradient came back through."""
    steps = [one for one in passes if one["stepped"]]
    if not steps:
        fail("No gradient reached the model.", "Is the loss ever sent backward through it?")
    return steps


def replay(problem, batches, loss_fn, lr, momentum=0.0, *, clear_at=None, forget_at=()):
    """The weights after SGD on `batches`.

    Two mistakes can be replayed too: clearing gradients only at the steps in `clear_at`, and
    losing the momentum at those in `forget_at`.
    """
    weights, gradient, velocity = problem.weights.double(), 0, 0
    for step, rows in enumerate(batches):
        loss = loss_fn(linear(weights.requires_grad_(), problem.x[rows]), problem.y[rows])
        cleared = clear_at is None or step in clear_at
        gradient = torch.autograd.grad(loss, weights)[0] + (0 if cleared else gradient)
        velocity = gradient + (0 if step in forget_at else momentum * velocity)
        weights = weights.detach() - lr * velocity
    return weights


def assert_stepped(weights, problem, batches, loss_fn, lr, momentum=0.0, epoch_starts=()):
    """`weights` are those that one step of SGD on each of `batches` gives."""

    def after(**mistake):
        return replay(problem, batches, loss_fn, lr, momentum, **mistake)

    assert_close(
        torch.tensor(weights, dtype=torch.float64),
        after(),
        "Each batch should give one step of the optimizer that was passed in, with the state it "
        "has built up, on the gradient of the given loss for that batch alone.",
        what="the model's weights",
        lookalikes={
            "The weights never moved: either no step is taken, or the gradients are cleared "
            "before it can use them.": problem.weights.double(),
            "Gradients pile up from batch to batch: they are never cleared.": lambda: after(
                clear_at=()
            ),
            "The optimizer's momentum is lost at every step, as if it were not the one "
            "passed in.": lambda: after(forget_at=range(len(batches))),
            "Gradients pile up within an epoch: they are cleared only once in each.": lambda: after(
                clear_at=epoch_starts
            ),
            "The optimizer's momentum is lost between epochs, as if it were made anew.": lambda: (
                after(forget_at=epoch_starts)
            ),
        },
    )


def assert_sample_mean(got, means, sizes, what, *, dataset_size=None, slack=0.0, also=None):
    """`got` is the mean over samples, given each batch's mean and size."""
    total = sum(mean * size for mean, size in zip(means, sizes, strict=True))
    count = sum(sizes)
    lookalikes = {
        "This is the mean of the batch means, so a short batch counts as much as a full one.": sum(
            means
        )
        / len(means),
        "This is the last batch's value alone.": means[-1],
        "Batch means were added up, then divided by the number of samples: a mean taken "
        "twice.": sum(means) / count,
        "Every batch was weighted by the nominal batch size, though one is short.": sum(means)
        * sizes[0]
        / count,
        "The total was divided as if every batch were full.": total / (sizes[0] * len(sizes)),
        "The total was divided by the number of batches, not of samples.": total / len(sizes),
        "This is a total, not a mean.": total,
        "This is a sum over batches, not a mean.": sum(means),
        "This is a percentage, not a share between 0 and 1.": 100 * total / count,
        **(also or {}),
    }
    if dataset_size:
        cause = "The total was divided by the dataset's length, but the loader yields only a part."
        lookalikes = {cause: total / dataset_size, **lookalikes}
    cause = "It should be the mean over exactly the samples that the loader yields."
    assert_close(got, total / count, cause, what=what, lookalikes=lookalikes, atol=1e-5 + slack)


def assert_loss(got, problem, weights, batches, loss_fn, what="the loss", **options):
    means = [loss_on(problem, weights, rows, loss_fn) for rows in batches]
    assert_sample_mean(got, means, [len(rows) for rows in batches], what, **options)


def assert_accuracy(got, problem, weights, batches, what="the accuracy", **options):
    means = [accuracy_on(problem, weights, rows) for rows in batches]
    scores = linear(weights, problem.x[[row for rows in batches for row in rows]])
    first, second = scores.topk(2).values.T
    # Rounding may settle a near tie either way.
    slack = (first - second < NEAR_TIE).double().mean().item()
    assert_sample_mean(got, means, [len(rows) for rows in batches], what, slack=slack, **options)


def assert_plain(got, what):
    cause = "A tensor kept in place of a number can keep its graph and its device's memory alive."
    assert_number(got, cause, what=what)


def pair_of(got, names):
    if not isinstance(got, tuple | list) or len(got) != 2:
        fail("The result is not a pair.", f"It should be {names}.")
    return got


def assert_eval_mode(passes):
    assert passes, "The model was never run on the data to be measured."
    assert not any(one["training"] for one in passes), (
        "The model was measured in train mode, where dropout and batch normalisation "
        "would change the result."
    )


def assert_no_graph(passes):
    assert passes, "The model was never run on the data to be measured."
    assert not any(one["graph"] for one in passes), (
        "Autograd recorded a graph while the model was being measured. "
        "Eval mode does not turn gradients off."
    )


def assert_train_mode(passes):
    modes = [step["training"] for step in steps_of(passes)]
    assert modes[0], "A model that came in eval mode was trained in eval mode."
    assert all(modes), (
        "Training began in train mode but went on in eval mode, which validation had left on."
    )


def assert_left_alone(run, problem):
    """A run that only measures has kept the model's weights, and its ability to train."""
    assert is_close(torch.tensor(run["weights"]), problem.weights), (
        "Measuring the model changed its weights."
    )
    assert run["can_train"], "Gradients were still off afterwards, so the model could not train."


def assert_no_device_fault(faults):
    if faults:
        fail(faults[0], "On a GPU this would fail: each batch has to go where the model is.")


def in_batches(rows, size):
    rows = list(rows)
    return [rows[start : start + size] for start in range(0, len(rows), size)]
