import torch

from torchgrade.grader import assert_close, builds_on, fail, is_close, once, side_promise, weight

from ..loop_checks import (
    assert_no_device_fault,
    assert_plain,
    assert_sample_mean,
    assert_stepped,
    assert_train_mode,
    draw_problem,
    in_batches,
    loss_on,
    replay,
    steps_of,
)
from ..loops import Toy, device_faults, unusual_loss
from ..odd_batches import Picky
from ..odd_checks import (
    assert_trained_weight,
    assert_training_loss,
    draw_case,
    dtype_cases,
    loader_cases,
    loss_cases,
    outcomes,
)
from .pretend import BATCH_EVENTS, listener, listeners, pretend_learner, tell_all

ROWS, YIELDED = 12, [10, 3, 7, 0, 9, 4, 11, 6, 1]
BATCHES = in_batches(YIELDED, 4)
LR, MOMENTUM = 0.2, 0.8


def stand_in(learn):
    place, per_sample = next(learn.model.train().parameters()).device, []

    def closure():
        learn.opt.zero_grad()
        value = learn.loss_fn(learn.model(x), y)
        value.backward()
        learn.loss = float(value.detach())
        tell_all(learn, "after_backward")

    for batch in learn.dls.train:
        x, y = (part.to(place) for part in batch)
        tell_all(learn, "before_batch")
        learn.opt.step(closure)
        per_sample += [learn.loss] * len(y)
        tell_all(learn, "after_batch")
    return sum(per_sample) / len(per_sample)


@once
def problem():
    return draw_problem(ROWS, misses=range(0, ROWS, 2))


@once
def many_batches():
    return draw_case("However many batches there are, each gets one plain step.", (1,) * 12)


def train_twice(train_epoch, problem, device):
    def hear(event, learn, in_order):
        moment = {"event": event, "weights": model.flat_weights(), "passes": len(passes)}
        heard.append({**moment, "loss": getattr(learn, "loss", None), "in_order": in_order})
        if learn.epoch == 1 and event == "before_batch":
            learn.should_stop = True  # which ends a fit, but not an epoch

    passes, heard = [], []
    model = Toy(problem.weights, passes.append).to(device)
    loader = problem.loader(slice(None), device, batch_size=4, sampler=YIELDED)
    opt = torch.optim.SGD(model.parameters(), lr=LR, momentum=MOMENTUM)
    learn = pretend_learner(model, loader, LR, opt=opt, loss_fn=unusual_loss, epochs=2)
    learn.callbacks += listeners(hear)
    results = []
    for learn.epoch in range(2):
        model.eval()
        results.append(train_epoch(learn))
    return {
        "results": results,
        "heard": heard,
        "passes": passes,
        "weights": model.flat_weights(),
        "stop": learn.should_stop,
    }


def train_with_halved_gradients(train_epoch, problem, device):
    def halve(event, learn):
        for parameter in model.parameters():
            if event == "after_backward" and parameter.grad is not None:
                parameter.grad = parameter.grad / 2

    model = Toy(problem.weights, lambda seen: None).to(device)
    loader = problem.loader(YIELDED, device, batch_size=len(YIELDED))
    train_epoch(
        pretend_learner(model, loader, LR, loss_fn=unusual_loss, callbacks=[listener(halve)])
    )
    return model.flat_weights()


def train_on_case(train_epoch, case):
    model = Picky(case, training=True)
    opt = case.optimizer(model.parameters())
    learn = pretend_learner(model, case.loader(), opt=opt, loss_fn=case.loss_fn)
    return train_epoch(learn), model.weight.item()


def train_elsewhere(train_epoch):
    return device_faults(
        lambda model, loader: train_epoch(pretend_learner(model, loader, loss_fn=model.loss_fn))
    )


def two_epochs(answer):
    return answer.shared(train_twice, problem(), answer.device)


def losses_stepped_on(run):
    steps = steps_of(run["passes"])
    if [step["rows"] for step in steps] != BATCHES * 2:
        fail(
            f"Two epochs of {len(BATCHES)} batches led to {len(steps)} backward passes.",
            "Every batch of `learn.dls.train` should be trained on once, the short one too, "
            "even if `should_stop` is set.",
        )
    return [loss_on(problem(), step["weights"], step["rows"], unusual_loss) for step in steps]


@weight(4)
def test_steps(answer):
    """Takes one step of `learn.opt` on each batch's own gradient"""
    run = two_epochs(answer)
    losses_stepped_on(run)
    starts = (0, len(BATCHES))
    assert_stepped(run["weights"], problem(), BATCHES * 2, unusual_loss, LR, MOMENTUM, starts)


@weight(3)
def test_events(answer):
    """Announces the three events of each batch at their moments"""
    run = two_epochs(answer)
    steps, events = steps_of(run["passes"]), [moment["event"] for moment in run["heard"]]
    if events != BATCH_EVENTS * len(steps):
        fail(
            f"{len(steps)} steps gave {len(events)} events, starting {events[:4]}.",
            "Every batch should have the table's three events, in that order, and no others.",
        )
    assert all(moment["in_order"] for moment in run["heard"]), (
        "The callbacks did not hear an event by rising `order`."
    )
    assert run["stop"], "A callback set `should_stop`, and the epoch cleared it."
    later = [*(step["weights"] for step in steps[1:]), run["weights"]]
    for step, moved, moments in zip(steps, later, in_batches(run["heard"], 3), strict=True):
        before, backward, after = moments
        assert before["passes"] <= run["passes"].index(step), (
            "At `before_batch` the model had already seen the batch."
        )
        assert backward["weights"] == step["weights"], (
            "At `after_backward` the step had already been taken."
        )
        assert after["weights"] == moved, "At `after_batch` the step had not been taken yet."


@weight(2)
def test_gradients_can_be_changed(answer):
    """What a callback does to the gradients counts in the step"""
    got = torch.tensor(answer.probe(train_with_halved_gradients, problem(), answer.device))
    if not is_close(got, replay(problem(), [YIELDED], unusual_loss, LR / 2)):
        assert_stepped(got.tolist(), problem(), [YIELDED], unusual_loss, LR)
        fail(
            "A callback halved the gradients in `after_backward`, but the step was a full one.",
            "That event should come when the gradients are there and not yet used.",
        )


@weight(2)
def test_batch_loss(answer):
    """`learn.loss` is the batch's loss by `after_backward`"""
    run = two_epochs(answer)
    seen = [moment["loss"] for moment in run["heard"] if moment["event"] == "after_backward"]
    assert seen and seen[0] is not None, "`learn.loss` was not set in time for `after_backward`."
    for got, want in zip(seen, losses_stepped_on(run), strict=False):
        assert_plain(got, "`learn.loss`")
        assert isinstance(got, float), "`learn.loss` is not a Python `float`."
        assert_close(got, want, "It should be this batch's mean loss.", what="`learn.loss`")
    later = [moment["loss"] for moment in run["heard"] if moment["event"] == "after_batch"]
    assert later == seen, "By `after_batch`, `learn.loss` was no longer this batch's loss."


@weight(2)
def test_epoch_loss(answer):
    """Returns the mean loss over the epoch's samples"""
    run, sizes = two_epochs(answer), [len(rows) for rows in BATCHES]
    epochs = in_batches(losses_stepped_on(run), len(BATCHES))
    for got, means in zip(run["results"], epochs, strict=True):
        assert_plain(got, "the result")
        assert isinstance(got, float), "The result is not a Python `float`."
        assert_sample_mean(got, means, sizes, "the result", dataset_size=ROWS)


@weight(2)
@side_promise
def test_train_mode(answer):
    """Trains in train mode, whatever mode the model was in"""
    assert_train_mode(two_epochs(answer)["passes"])


@builds_on(test_steps, test_epoch_loss, test_train_mode)
def test_unusual_batches(answer):
    """Takes the same plain steps on any batches, with any loss"""
    cases = [*loader_cases(), *loss_cases(), *dtype_cases(), many_batches()]
    for case, (loss, trained) in outcomes(answer, train_on_case, cases):
        assert_training_loss(loss, case, "the result")
        assert_trained_weight(trained, case)


@side_promise
def test_device(answer):
    """Moves each batch to the model's device"""
    assert_no_device_fault(answer.probe(train_elsewhere))
