from types import SimpleNamespace

from torch import nn

from torchgrade.grader import builds_on, fail, likely, side_promise, weight

from .pretend import EVENTS, listener, pretend_learner, tell_all

ORDERS = [3, -1, 10, 0.5, 0, 3, 0.25, 0, -1, 2, 3, 1001, -200, 1000, 0]
ERRORS = (
    AttributeError,
    TypeError,
    KeyError,
    ValueError,
    RuntimeError,
    NotImplementedError,
    StopIteration,
    AssertionError,
    Exception,
    KeyboardInterrupt,
)


def stand_in(learn, event):
    tell_all(learn, event)


class Numbered:
    """A callback whose method is a real one, on its class."""

    def __init__(self, number, order, heard):
        self.number, self.order, self.heard = number, order, heard

    def after_epoch(self, learn):
        self.heard.append(self.number)
        return self.number % 2 == 0  # neither result may end the round


class Lookalike(Numbered):
    """Inherits its method, is false as an empty container is, and equals any other."""

    def __len__(self):
        return 0

    def __eq__(self, other):
        return True


def announce_each(run_callbacks):
    heard = []
    hears = listener(lambda event, *given: heard.append((event, given == (learn,))))
    learn = pretend_learner(nn.PReLU())
    run_callbacks(learn, "before_fit")
    learn.callbacks += [SimpleNamespace(order=0), hears]
    for event in EVENTS:
        run_callbacks(learn, event)
    return heard


def announce_to_many(run_callbacks):
    heard = []
    # Made backwards, so that ties broken by address or by age come out wrong.
    listed = [Numbered(*one, heard) for one in reversed(list(enumerate(ORDERS)))][::-1]
    learn = pretend_learner(nn.PReLU(), callbacks=list(listed))
    run_callbacks(learn, "after_epoch")
    return {"heard": heard, "list_kept": learn.callbacks == listed}


def announce_amid_changes(run_callbacks):
    """Who hears each of three rounds, between which the callbacks change."""
    heard, rounds = [], []
    first, second, third = (Lookalike(number, 0, heard) for number in range(3))
    learn = pretend_learner(nn.PReLU(), callbacks=[first, second], should_stop=True)
    for first.order, learn.callbacks[1] in [(0, second), (1, second), (1, third)]:
        run_callbacks(learn, "after_epoch")
        rounds.append(heard.copy())
        heard.clear()
    return rounds


def errors_lost(run_callbacks):
    def explode(event, learn):
        raise kind("raised by a callback")

    lost, learn = [], pretend_learner(nn.PReLU(), callbacks=[listener(explode)])
    for kind in ERRORS:
        try:
            run_callbacks(learn, "after_batch")
        except BaseException as error:
            if type(error) is kind:
                continue
        lost.append(kind.__name__)
    return lost


@weight(3)
def test_calls_the_method(answer):
    """Calls the event's method with `learn`, on the callbacks that have it"""
    with likely("A callback need not have a method for every event.", when="AttributeError"):
        heard = answer.probe(announce_each)
    if [event for event, _ in heard] != EVENTS:
        fail(
            f"A callback with all {len(EVENTS)} methods had {len(heard)} calls for the 7 events.",
            "Each event should reach its own method once, even after a callback that lacks it.",
        )
    assert all(right for _, right in heard), "The method's one argument should be `learn`."


@weight(3)
def test_order(answer):
    """Goes by rising `order`, with ties as they are listed"""
    heard = answer.shared(announce_to_many)["heard"]
    assert sorted(heard) == list(range(len(ORDERS))), "Not every callback ran exactly once."
    if (orders := [ORDERS[number] for number in heard]) != sorted(ORDERS):
        fail(f"The orders ran as {orders}.", "A lower `order` should run earlier.")
    assert heard == sorted(heard, key=lambda number: (ORDERS[number], number)), (
        "Callbacks of equal `order` did not run as they were listed."
    )


@builds_on(test_calls_the_method, test_order)
def test_any_callbacks(answer):
    """Reaches any kind of callback, as the list stands at each call"""
    first, *later = answer.probe(announce_amid_changes)
    assert first == [0, 1], (
        "A callback was passed over. It may inherit its method, be false or equal another, "
        "and it hears events after `should_stop` is set too."
    )
    assert later == [[1, 0], [2, 0]], "The callbacks or their order are kept from an earlier call."


@side_promise
def test_list_unchanged(answer):
    """Leaves `learn.callbacks` as it is"""
    assert answer.shared(announce_to_many)["list_kept"], "The learner's own list was changed."


@side_promise
def test_errors_get_through(answer):
    """Lets a callback's errors through"""
    if lost := answer.probe(errors_lost):
        fail(
            f"A callback raised {lost[0]}, and the caller never heard of it.",
            "An `except` also swallows the errors from inside the callback, "
            "and `map` or a generator does that to `StopIteration`.",
        )
