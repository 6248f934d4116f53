import math

from torchgrade.grader import right, wrong


class Sound:
    """A right learner in small parts, of which each answer below changes one."""

    def __init__(self, dls, model, loss_fn, opt_func, metrics=(), callbacks=()):
        self.dls, self.model, self.loss_fn, self.opt_func = dls, model, loss_fn, opt_func
        self.metrics, self.callbacks = tuple(metrics), [*callbacks]

    def fit(self, epochs, lr):
        self.prepare(epochs, lr)
        self.announce("before_fit")
        for self.epoch in self.numbers():
            self.announce("before_epoch")
            self.results = self.one_epoch()
            self.announce("after_epoch")
            if self.stops():
                break
        self.announce("after_fit")

    def prepare(self, epochs, lr):
        self.epochs, self.lr, self.should_stop = epochs, lr, False
        self.make_optimizer()

    def make_optimizer(self):
        self.opt = self.opt_func(self.model.parameters(), lr=self.lr)

    def announce(self, event):
        run_callbacks(self, event)

    def numbers(self):
        return range(self.epochs)

    def one_epoch(self):
        return {"train_loss": train_epoch(self)} | self.score(self.dls.valid)

    def score(self, loader):
        return compute_metrics(*collect_preds(self.model, loader), self.loss_fn, self.metrics)

    def stops(self):
        return self.should_stop

    def get_preds(self, loader=None):
        return collect_preds(self.model, loader or self.dls.valid)


@wrong("constructor", says="learner's own")
class KeepsTheCallersList(Sound):
    def __init__(self, dls, model, loss_fn, opt_func, metrics=(), callbacks=None):
        super().__init__(dls, model, loss_fn, opt_func, metrics)
        self.callbacks = callbacks or []


@wrong("constructor", says="learner's own")
class ListAsADefault(Sound):
    def __init__(self, dls, model, loss_fn, opt_func, metrics=(), callbacks=None, shared=[]):
        super().__init__(dls, model, loss_fn, opt_func, metrics)
        self.callbacks = shared if callbacks is None else list(callbacks)


@wrong("training", says="one new optimizer")
class KeepsItsFirstOptimizer(Sound):
    def make_optimizer(self):
        if not hasattr(self, "opt"):
            super().make_optimizer()


@wrong("training", says="one new optimizer")
class NewOptimizerEachEpoch(Sound):
    def one_epoch(self):
        self.make_optimizer()
        return super().one_epoch()


@wrong("training", says="one step")
class FixedLearningRate(Sound):
    def make_optimizer(self):
        self.opt = self.opt_func(self.model.parameters(), lr=1e-3)


@wrong("attributes", says="from 0")
class CountsFromOne(Sound):
    def numbers(self):
        return range(1, self.epochs + 1)


@wrong("attributes", says="learn.opt")
class OptimizerMadeLate(Sound):
    def prepare(self, epochs, lr):
        self.epochs, self.lr, self.should_stop = epochs, lr, False

    def numbers(self):
        self.make_optimizer()
        return range(self.epochs)


@wrong("events", says="before_epoch")
class NoBeforeEpoch(Sound):
    def announce(self, event):
        if event != "before_epoch":
            run_callbacks(self, event)


@wrong("results", says="after training")
class ValidatesFirst(Sound):
    def one_epoch(self):
        return self.score(self.dls.valid) | {"train_loss": train_epoch(self)}


@wrong("results", says="right data")
class ValidatesOnTrainingData(Sound):
    def score(self, loader):
        return super().score(self.dls.train)


@wrong("results", says="the whole of")
class AveragesMetricsOverBatches(Sound):
    def score(self, loader):
        scores = [(Sound.score(self, [(x, y)]), len(y)) for x, y in loader]
        count = sum(size for _, size in scores)
        return {key: sum(one[key] * size for one, size in scores) / count for key in scores[0][0]}


@wrong("results", says="train_loss")
class NoTrainingLoss(Sound):
    def one_epoch(self):
        train_epoch(self)
        return self.score(self.dls.valid)


@wrong("stopping", says="not the last")
class NeverStops(Sound):
    def stops(self):
        return False


@wrong("stopping", says="should still end")
class NoAfterFitOnAStop(Sound):
    def announce(self, event):
        if not (event == "after_fit" and self.should_stop):
            run_callbacks(self, event)


@wrong("stopping", says="still in force")
class StopNeverCleared(Sound):
    should_stop = False

    def prepare(self, epochs, lr):
        self.epochs, self.lr = epochs, lr
        self.make_optimizer()


@wrong("get_preds", says="ignored")
class IgnoresTheLoader(Sound):
    def get_preds(self, loader=None):
        return collect_preds(self.model, self.dls.valid)


@wrong("stop_within_an_epoch", says="takes effect")
class ClearsTheFlagEachEpoch(Sound):
    def one_epoch(self):
        self.should_stop = False
        return super().one_epoch()


@wrong("events", says="rising `order`")
class AnnouncesAsListed(Sound):
    def announce(self, event):
        for callback in self.callbacks:
            getattr(callback, event, lambda learn: None)(self)


@wrong("unusual_runs", says="NaN")
class StopsAtNan(Sound):
    def stops(self):
        return self.should_stop or math.isnan(self.results["train_loss"])


@right
class InSmallMethods(Sound):
    pass


@right
class OneResultsDictAndAWhileLoop(Sound):
    def fit(self, epochs, lr):
        self.prepare(epochs, lr)
        self.results, self.epoch = {}, 0
        self.announce("before_fit")
        try:
            while self.epoch < epochs and not self.should_stop:
                self.announce("before_epoch")
                self.results.update(self.one_epoch())
                self.announce("after_epoch")
                self.epoch += 1
        finally:
            self.announce("after_fit")
        return self


@wrong("stopping", says="same rate")
class NewOptimizerOnlyForANewRate(Sound):
    def make_optimizer(self):
        if not hasattr(self, "opt") or self.opt.defaults["lr"] != self.lr:
            super().make_optimizer()
