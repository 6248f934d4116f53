from torchgrade.grader import right, wrong


class Plain:
    def __init__(self, train_y):
        self.mean, self.std = train_y.mean(), train_y.std()

    def scale(self, y):
        return (y - self.mean) / self.std

    def unscale(self, z):
        return z * self.std + self.mean


@wrong("other_targets", says="statistics of its argument")
class FittedAgain(Plain):
    def scale(self, y):
        return (y - y.mean()) / y.std()


@wrong("training_targets", says="variance")
class ByVariance(Plain):
    def __init__(self, train_y):
        self.mean, self.std = train_y.mean(), train_y.var()


@wrong("training_targets", says="brackets")
class NoBrackets(Plain):
    def scale(self, y):
        return y - self.mean / self.std


@wrong("training_targets", says="statistics of its own")
class StatisticsOnTheClass(Plain):
    def __init__(self, train_y):
        type(self).mean, type(self).std = train_y.mean(), train_y.std()


@wrong("unscale", says="wrong order")
class UndoneInTheSameOrder(Plain):
    def unscale(self, z):
        return (z + self.mean) * self.std


@wrong("arguments_unchanged", says="in-place")
class ScaledInPlace(Plain):
    def scale(self, y):
        y -= self.mean
        return y / self.std


@wrong("special_targets", says="not clipped")
class Clipped(Plain):
    def scale(self, y):
        return super().scale(y).clamp(-100, 100)


@right
class PopulationDeviation(Plain):
    def __init__(self, train_y):
        self.mean, self.std = float(train_y.numpy().mean()), float(train_y.numpy().std())


@right
class ColumnsWithAGuard(Plain):
    def __init__(self, train_y):
        self.mean, self.std = train_y.mean(0, keepdim=True), train_y.std(0, keepdim=True) + 1e-6
