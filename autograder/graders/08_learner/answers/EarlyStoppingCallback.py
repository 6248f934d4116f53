import copy
import io
import math

import torch

from torchgrade.grader import right, wrong


class Sound:
    """A right callback in small parts, of which each answer below changes one."""

    order = 0

    def __init__(self, monitor="valid_loss", patience=3, min_delta=0.0, mode="min"):
        self.monitor, self.patience, self.min_delta, self.mode = monitor, patience, min_delta, mode
        self.check_mode()
        Sound.before_fit(self, None)

    def check_mode(self):
        if self.mode not in {"min", "max"}:
            raise ValueError(self.mode)

    def before_fit(self, learn):
        self.best = math.inf if self.mode == "min" else -math.inf
        self.state, self.misses = None, 0

    def after_epoch(self, learn):
        value = learn.results[self.monitor]
        (self.on_best if self.beats(value) else self.on_miss)(value, learn)
        self.decide(learn)

    def gain(self, value):
        return self.best - value if self.mode == "min" else value - self.best

    def beats(self, value):
        return self.gain(value) > self.min_delta

    def on_best(self, value, learn):
        self.best, self.misses, self.state = value, 0, self.snapshot(learn.model)

    def on_miss(self, value, learn):
        self.misses += 1

    def decide(self, learn):
        learn.should_stop |= self.misses >= self.patience

    def snapshot(self, model):
        return copy.deepcopy(model.state_dict())

    def after_fit(self, learn):
        if self.state:
            learn.model.load_state_dict(self.state, strict=False)


@wrong("patience", says="is off")
class OneMissTooMany(Sound):
    def decide(self, learn):
        learn.should_stop |= self.misses > self.patience


@wrong("patience", says="restart the count")
class CounterNotReset(Sound):
    def on_best(self, value, learn):
        self.best, self.state = value, self.snapshot(learn.model)


@wrong("patience", says="is off")
class FlagOnItself(Sound):
    def decide(self, learn):
        self.should_stop = self.misses >= self.patience


@wrong("patience", says="the last one")
class ComparesWithTheLast(Sound):
    def on_miss(self, value, learn):
        self.best, self.misses = value, self.misses + 1


@wrong("progress", says="tie")
class TieIsBetter(Sound):
    def beats(self, value):
        return self.gain(value) >= self.min_delta


@wrong("progress", says="NaN")
class NanIsBetter(Sound):
    def beats(self, value):
        return not self.gain(value) <= self.min_delta


@wrong("monitor_and_mode", says="mirror image")
class MinDeltaNotMirrored(Sound):
    def beats(self, value):
        return self.gain(value) > (self.min_delta if self.mode == "min" else -self.min_delta)


@wrong("monitor_and_mode", says="mirror image")
class MaximumStartsAtZero(Sound):
    def before_fit(self, learn):
        super().before_fit(learn)
        self.best = max(self.best, 0)


@wrong("monitor_and_mode", says="ignored")
class AlwaysTheLoss(Sound):
    def after_epoch(self, learn):
        self.monitor = "valid_loss"
        super().after_epoch(learn)


@wrong("restores", says="shares its tensors")
class StateByReference(Sound):
    def snapshot(self, model):
        return dict(model.state_dict())


@wrong("restores", says="buffers")
class ParametersOnly(Sound):
    def snapshot(self, model):
        return copy.deepcopy(dict(model.named_parameters()))


@wrong("restores", says="nothing is loaded")
class RestoresOnlyAfterAStop(Sound):
    def after_fit(self, learn):
        if learn.should_stop:
            super().after_fit(learn)


@wrong("restores", says="no best state")
class AssumesABest(Sound):
    def after_fit(self, learn):
        learn.model.load_state_dict(self.state)


@wrong("restores", says="still going on")
class RollsBackAtEveryMiss(Sound):
    def on_miss(self, value, learn):
        self.misses += 1
        self.after_fit(learn)


@wrong("second_fit", says="remembers")
class NeverReset(Sound):
    def before_fit(self, learn):
        pass


@wrong("second_fit", says="from the fit before")
class KeepsTheOldState(Sound):
    def before_fit(self, learn):
        state = self.state
        super().before_fit(learn)
        self.state = state


@wrong("never_clears_the_flag", says="cleared it")
class AssignsTheFlag(Sound):
    def decide(self, learn):
        learn.should_stop = self.misses >= self.patience


@wrong("unknown_mode", says="accepted")
class AnyOtherModeIsMax(Sound):
    def check_mode(self):
        pass


@wrong("unusual_fits", says="asked to stop")
class IgnoresAStoppedEpoch(Sound):
    def after_epoch(self, learn):
        if not learn.should_stop:
            super().after_epoch(learn)


@wrong("unknown_mode", says="accepted")
class ModeInAnyCase(Sound):
    def check_mode(self):
        self.mode = str(self.mode).lower()
        super().check_mode()


@right
class InSmallMethods(Sound):
    pass


@right
class NoCounterAndSavedBytes(Sound):
    def on_best(self, value, learn):
        self.best, self.best_epoch, self.state = value, learn.epoch, io.BytesIO()
        torch.save(learn.model.state_dict(), self.state)

    def decide(self, learn):
        if learn.epoch - (self.best_epoch if self.state else -1) >= self.patience:
            learn.should_stop = True

    def after_fit(self, learn):
        if self.state:
            learn.model.load_state_dict(torch.load(io.BytesIO(self.state.getvalue())))
