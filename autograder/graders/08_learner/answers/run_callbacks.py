import heapq
from operator import attrgetter, methodcaller

from torchgrade.grader import right, wrong


def in_order(learn):
    return sorted(learn.callbacks, key=attrgetter("order"))


def call_each(callbacks, event, *args):
    for callback in callbacks:
        getattr(callback, event, lambda *args: None)(*args)


@wrong("order", says="lower `order`")
def as_listed(learn, event):
    call_each(learn.callbacks, event, learn)


@wrong("order", says="lower `order`")
def highest_first(learn, event):
    call_each(in_order(learn)[::-1], event, learn)


@wrong("order", says="equal `order`")
def ties_reversed(learn, event):
    call_each(sorted(learn.callbacks, key=lambda one: -one.order)[::-1], event, learn)


@wrong("order", says="exactly once")
def one_callback_for_each_order(learn, event):
    call_each({one.order: one for one in in_order(learn)}.values(), event, learn)


@wrong("list_unchanged", says="own list")
def sorts_in_place(learn, event):
    learn.callbacks.sort(key=attrgetter("order"))
    call_each(learn.callbacks, event, learn)


@wrong("calls_the_method", says="need not have")
def assumes_every_method(learn, event):
    for callback in in_order(learn):
        getattr(callback, event)(learn)


@wrong("calls_the_method", says="lacks it")
def returns_at_a_missing_method(learn, event):
    for callback in in_order(learn):
        if not hasattr(callback, event):
            return
        getattr(callback, event)(learn)


@wrong("calls_the_method", says="one argument")
def passes_the_model(learn, event):
    call_each(in_order(learn), event, learn.model)


@wrong("errors_get_through", says="swallows")
def catches_attribute_errors(learn, event):
    for callback in in_order(learn):
        try:
            getattr(callback, event)(learn)
        except AttributeError:
            pass


@wrong("any_callbacks", says="passed over")
def silent_after_a_stop(learn, event):
    if not learn.should_stop:
        call_each(in_order(learn), event, learn)


@right
def catches_only_the_lookup(learn, event):
    for callback in in_order(learn):
        try:
            method = getattr(callback, event)
        except AttributeError:
            continue
        method(learn)


@right
def heap_and_methodcaller(learn, event):
    heap = [(one.order, at, one) for at, one in enumerate(learn.callbacks) if event in dir(one)]
    return [methodcaller(event, learn)(one) for *_, one in heapq.nsmallest(len(heap), heap)]
