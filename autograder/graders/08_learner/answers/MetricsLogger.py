import copy
import itertools
import math

from torchgrade.grader import right, wrong


class Sound:
    order = 10

    def __init__(self, log=None):
        self.log, self.history = log, []

    def after_epoch(self, learn):
        self.history.append(self.record(learn))
        self.send(self.history[-1])

    def record(self, learn):
        return dict(learn.results, epoch=len(self.history) + 1)

    def send(self, record):
        if self.log:
            self.log(record)


@wrong("history", says="share one dict")
class KeepsTheLearnersDict(Sound):
    def record(self, learn):
        learn.results["epoch"] = len(self.history) + 1
        return learn.results


@wrong("results_unchanged", says="wrote into")
class CopiesTooLate(Sound):
    def record(self, learn):
        learn.results["epoch"] = len(self.history) + 1
        return dict(learn.results)


@wrong("history", says="all of that epoch's")
class OnlyTheLosses(Sound):
    def record(self, learn):
        record = super().record(learn)
        return {key: record[key] for key in ("epoch", "train_loss", "valid_loss")}


@wrong("history", says="every fit")
class ForgetsAtEachFit(Sound):
    def before_fit(self, learn):
        self.history = []


@wrong("epoch_numbers", says="later fits")
class UsesTheLearnersCount(Sound):
    def record(self, learn):
        return dict(learn.results, epoch=learn.epoch + 1)


@wrong("epoch_numbers", says="start at 1")
class CountsFromZero(Sound):
    def record(self, learn):
        return dict(learn.results, epoch=len(self.history))


@wrong("log", says="as that epoch ends")
class LogsAtTheEnd(Sound):
    def send(self, record):
        pass

    def after_fit(self, learn):
        for record in self.history[-learn.epochs :]:
            super().send(record)


@wrong("without_log", says="left out")
class NeedsALog(Sound):
    def send(self, record):
        self.log(record)


@wrong("without_log", says="of its own")
class HistoryOnTheClass(Sound):
    history = []

    def __init__(self, log=None):
        self.log = log


@wrong("order", says="could run before")
class DefaultOrder(Sound):
    order = 0


@wrong("any_results", says="just that epoch's")
class CarriesOldKeys(Sound):
    def record(self, learn):
        return (self.history[-1] if self.history else {}) | super().record(learn)


@right
class OrderOnTheClass(Sound):
    order = math.inf


@right
class OwnCounterAndACopyForTheLog(Callback):
    def __init__(self, log=None):
        self.order, self.history = 0.5, []
        self.numbers, self.log = itertools.count(1), log or (lambda record: None)

    def after_epoch(self, learn):
        record = copy.deepcopy(learn.results) | {"epoch": next(self.numbers)}
        self.log(record.copy())
        self.history.append(record)
