import torch

from torchgrade.grader import right, wrong


class Sound:
    order = 0

    def __init__(self, schedule):
        self.schedule, self.done = schedule, 0

    def before_fit(self, learn):
        self.done = 0

    def before_batch(self, learn):
        self.apply(learn, self.schedule(self.progress(learn)))

    def after_batch(self, learn):
        self.done += 1

    def progress(self, learn):
        return self.done / learn.epochs / len(learn.dls.train)

    def apply(self, learn, factor):
        for group in learn.opt.param_groups:
            group["lr"] = factor * learn.lr


@wrong("every_step", says="one step ahead")
class CountsFromOne(Sound):
    def before_fit(self, learn):
        self.done = 1


@wrong("every_step", says="multiply up")
class Compounds(Sound):
    def apply(self, learn, factor):
        for group in learn.opt.param_groups:
            group["lr"] *= factor


@wrong("every_step", says="never changed")
class SetsAnAttribute(Sound):
    def apply(self, learn, factor):
        learn.opt.lr = factor * learn.lr


@wrong("every_step", says="factor alone")
class FactorAsTheRate(Sound):
    def apply(self, learn, factor):
        super().apply(learn, factor / learn.lr)


@wrong("every_step", says="once an epoch")
class ByEpoch(Sound):
    def progress(self, learn):
        return learn.epoch / learn.epochs


@wrong("every_step", says="counts batches")
class CountsSamples(Sound):
    def progress(self, learn):
        return self.done / learn.epochs / len(learn.dls.train.dataset)


@wrong("every_group", says="Only one")
class FirstGroupOnly(Sound):
    def apply(self, learn, factor):
        learn.opt.param_groups[0]["lr"] = factor * learn.lr


@wrong("second_fit", says="left over")
class NeverReset(Sound):
    def before_fit(self, learn):
        pass


@wrong("unusual_fits", says="limits")
class RateHasAFloor(Sound):
    def apply(self, learn, factor):
        super().apply(learn, max(factor, 1e-8))


@right
class CountsAfterTheStep(Sound):
    pass


@right
class WrapsLambdaLR(Callback):
    def __init__(self, schedule):
        self.schedule = schedule

    def before_fit(self, learn):
        total = learn.epochs * len(learn.dls.train)
        factor = lambda step: self.schedule(step / total)
        self.scheduler = torch.optim.lr_scheduler.LambdaLR(learn.opt, factor)

    def after_batch(self, learn):
        self.scheduler.step()
