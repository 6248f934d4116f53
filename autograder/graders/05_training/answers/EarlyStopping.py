import copy
import math
import tempfile

import numpy as np
import torch

from torchgrade.grader import right, wrong


class Sound:
    """A right stopper in small parts, of which each answer below changes one."""

    start = math.inf

    def __init__(self, patience, min_delta=0.0):
        self.patience, self.min_delta = patience, min_delta
        self.best, self.misses = self.start, 0

    def update(self, loss, model):
        if self.beats(loss):
            self.on_best(loss, model)
        else:
            self.on_miss(loss, model)
        return self.verdict()

    def beats(self, loss):
        return loss < self.best - self.min_delta

    def on_best(self, loss, model):
        self.best, self.misses, self.state = loss, 0, self.snapshot(model)

    def on_miss(self, loss, model):
        self.misses += 1

    def verdict(self):
        return self.misses >= self.patience

    def snapshot(self, model):
        return copy.deepcopy(model.state_dict())

    def restore(self, model):
        model.load_state_dict(self.state, strict=False)


@wrong("restore", says="shares its tensors")
class StateByReference(Sound):
    def snapshot(self, model):
        return model.state_dict()


@wrong("restore", says="shares its tensors")
class ShallowCopy(Sound):
    def snapshot(self, model):
        return {name: value.detach() for name, value in model.state_dict().copy().items()}


@wrong("restore", says="buffers")
class ParametersOnly(Sound):
    def snapshot(self, model):
        return {name: value.detach().clone() for name, value in model.named_parameters()}


@wrong("restore", says="nothing is loaded")
class RebindsTheModel(Sound):
    def snapshot(self, model):
        return copy.deepcopy(model)

    def restore(self, model):
        model = self.state


@wrong("restore", says="second restore")
class HandsItsTensorsOver(Sound):
    def restore(self, model):
        model.load_state_dict(self.state, assign=True)


@wrong("restore", says="only when")
class SavesEveryEpoch(Sound):
    def on_miss(self, loss, model):
        self.misses, self.state = self.misses + 1, self.snapshot(model)


@wrong("restore", says="nothing is loaded")
class FirstStateNotSaved(Sound):
    def snapshot(self, model):
        return super().snapshot(model) if hasattr(self, "state") else {}


@wrong("misses_in_a_row", says="start the count again")
class CounterNotReset(Sound):
    def on_best(self, loss, model):
        self.best, self.state = loss, self.snapshot(model)


@wrong("misses_in_a_row", says="the last one")
class ComparesWithTheLast(Sound):
    def on_miss(self, loss, model):
        self.best, self.misses = loss, self.misses + 1


@wrong("patience", says="is off")
class OneMissTooMany(Sound):
    def verdict(self):
        return self.misses > self.patience


@wrong("patience", says="More misses")
class OnlyAtExactlyPatience(Sound):
    def verdict(self):
        return self.misses == self.patience


@wrong("patience", says="earlier stopper")
class BestSharedByTheClass(Sound):
    def on_best(self, loss, model):
        super().on_best(loss, model)
        type(self).start = loss


@wrong("min_delta", says="tie")
class TieIsBetter(Sound):
    def beats(self, loss):
        return loss <= self.best - self.min_delta


@wrong("min_delta", says="must fall by")
class MinDeltaAdded(Sound):
    def beats(self, loss):
        return loss < self.best + self.min_delta


@wrong("min_delta", says="must fall by")
class RelativeMinDelta(Sound):
    def beats(self, loss):
        return loss < self.best * (1 - self.min_delta)


@wrong("min_delta", says="should not become the best")
class BestCreepsDown(Sound):
    def on_miss(self, loss, model):
        self.best, self.misses = min(self.best, loss), self.misses + 1


@wrong("unusual_losses", says="NaN should count")
class NanIsBetter(Sound):
    def beats(self, loss):
        return not loss >= self.best - self.min_delta


@wrong("unusual_losses", says="first loss of NaN")
class FirstLossAlwaysBest(Sound):
    start = None

    def beats(self, loss):
        return self.best is None or super().beats(loss)


@wrong("unusual_losses", says="first finite loss")
class StartsFromABigNumber(Sound):
    start = 1e9


@wrong("unusual_losses", says="zero or negative")
class ZeroMeansNoBest(Sound):
    start = 0

    def beats(self, loss):
        return super().beats(loss) if self.best else math.isfinite(loss)


@wrong("update_leaves_the_model", says="changed the model")
class RollsBackAtEveryMiss(Sound):
    def on_miss(self, loss, model):
        self.misses += 1
        if hasattr(self, "state"):
            self.restore(model)


@wrong("unusual_losses", says="tolerance")
class HiddenTolerance(Sound):
    def beats(self, loss):
        return loss < self.best - self.min_delta - 1e-12


@wrong("restore", says="another dtype")
class StateInHalfPrecision(Sound):
    def snapshot(self, model):
        return {name: value.half() for name, value in model.state_dict().items()}


@right
class InAFile(Sound):
    def snapshot(self, model):
        torch.save(model.state_dict(), f"{tempfile.gettempdir()}/best.pt")

    def restore(self, model):
        model.load_state_dict(torch.load(f"{tempfile.gettempdir()}/best.pt"))


@right
class WholeModelAndNumpyVerdict(Sound):
    def snapshot(self, model):
        return copy.deepcopy(model).cpu()

    def verdict(self):
        return np.greater_equal(self.misses, self.patience)

    def restore(self, model):
        model.load_state_dict(self.state.state_dict())
        return model


@right
class NoCounter:
    def __init__(self, patience, min_delta=0.0):
        self.patience, self.min_delta, self.since_best = patience, min_delta, [None]

    def update(self, loss, model):
        best = self.since_best[0]
        if math.isfinite(loss) and (best is None or best - loss > self.min_delta):
            self.since_best = []
            self.values = [value.clone() for value in model.state_dict().values()]
        self.since_best.append(loss)
        return len(self.since_best) > self.patience

    def restore(self, model):
        for tensor, value in zip(model.state_dict().values(), self.values):
            tensor.copy_(value)


@right
class StaysStopped(Sound):
    stopped = False

    def verdict(self):
        self.stopped |= super().verdict()
        return self.stopped
