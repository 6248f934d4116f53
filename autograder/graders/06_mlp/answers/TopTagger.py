from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import right, wrong


class Usual(nn.Module):
    """A right answer in steps, so that each answer below shows only what it changes."""

    sizes = (20, 200, 200, 50, 50, 2)
    rates = (0, 0.2, 0, 0.1)

    def __init__(self):
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(self.sizes))

    def hidden(self, x, rate):
        return F.dropout(x.relu(), rate, self.training)

    def forward(self, x):
        for layer, rate in zip(self.layers[:-1], self.rates):
            x = self.hidden(layer(x), rate)
        return self.layers[-1](x)


@wrong("parameters", says="layer is missing")
class OneLayerShort(Usual):
    sizes = (20, 200, 200, 50, 2)


@wrong("parameters", says="wrong size")
class OneOutput(Usual):
    sizes = (20, 200, 200, 50, 50, 1)


@wrong("dropout", says="layer 2 is 0.1, not 0.2")
class RatesSwapped(Usual):
    rates = (0, 0.1, 0, 0.2)


@wrong("dropout", says="layer 4 is 0.11, not 0.1")
class RateSlightlyOff(Usual):
    rates = (0, 0.2, 0, 0.11)


@wrong("dropout", says="layer 1 is 0.2, not 0")
class DropsALayerEarly(Usual):
    rates = (0.2, 0, 0.1, 0)


@wrong("dropout", says="layer 3 is 0.1, not 0")
class SecondDropoutEarly(Usual):
    rates = (0, 0.2, 0.1, 0)


@wrong("dropout", says="missing")
class SecondDropoutMissing(Usual):
    rates = (0, 0.2, 0, 0)


@wrong("layers", says="dropout active")
class DropoutBuiltInForward(Usual):
    def hidden(self, x, rate):
        return nn.Dropout(rate)(x.relu())


@wrong("layers", says="no ReLU")
class OneReluMissing(Usual):
    def hidden(self, x, rate):
        return F.dropout(x if rate == 0.1 else x.relu(), rate, self.training)


@wrong("layers", says="raw scores")
class LogSoftmax(Usual):
    def forward(self, x):
        return super().forward(x).log_softmax(1)


@right
class DropoutBeforeRelu(Usual):
    def hidden(self, x, rate):
        return F.relu(F.dropout(x, rate, self.training), inplace=True)


@right
class FromSmallerNetworks(nn.Module):
    def __init__(self):
        super().__init__()
        self.back = nn.Sequential(MLP(200, [50], 50), nn.ReLU(), nn.Dropout(0.1), nn.LazyLinear(2))
        self.front = nn.Sequential(MLP(20, [200], 200), nn.ReLU(), nn.Dropout(0.2))

    def forward(self, x):
        return self.back(self.front(x))


@right
class RawTransposed(Usual):
    def __init__(self):
        nn.Module.__init__(self)
        self.w = nn.ParameterList(0.1 * torch.randn(pair) for pair in pairwise(self.sizes))
        self.b = nn.ParameterList(torch.zeros(size) for size in self.sizes[:0:-1])

    def forward(self, x):
        for layer, rate in enumerate(self.rates):
            x = self.hidden(x @ self.w[layer] + self.b[4 - layer], rate)
        return x @ self.w[4] + self.b[0]
