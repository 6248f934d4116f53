from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import right, wrong


class Usual(nn.Module):
    """A right answer in steps, so that each answer below shows only what it changes."""

    def __init__(self, in_features, hidden_sizes, out_features, dropout=0.0):
        super().__init__()
        self.sizes, self.p = [in_features, *hidden_sizes, out_features], dropout
        self.layers = self.make_layers()

    def make_layers(self):
        return nn.ModuleList(nn.Linear(*pair) for pair in pairwise(self.sizes))

    def drop(self, x):
        return F.dropout(x, self.p, self.training)

    def hidden(self, layer, x):
        return self.drop(layer(x).relu())

    def forward(self, x):
        *hidden, last = self.layers
        for layer in hidden:
            x = self.hidden(layer, x)
        return last(x)


@wrong("parameters", says="plain lists")
class PlainList(Usual):
    def make_layers(self):
        return list(super().make_layers())


@wrong("parameters", says="used twice")
class OneLayerForEqualSizes(Usual):
    def make_layers(self):
        made = {pair: nn.Linear(*pair) for pair in pairwise(self.sizes)}
        return nn.ModuleList(made[pair] for pair in pairwise(self.sizes))


@wrong("parameters", says="built in `forward`")
class BuiltInForward(Usual):
    def forward(self, x):
        self.layers = self.make_layers().to(x.device)
        return super().forward(x)


@wrong("parameters", says="no bias")
class NoOutputBias(Usual):
    def make_layers(self):
        return super().make_layers()[:-1].append(nn.Linear(*self.sizes[-2:], bias=False))


@wrong("parameters", says="changed the list")
class GrowsItsArgument(Usual):
    def __init__(self, in_features, hidden_sizes, out_features, dropout=0.0):
        hidden_sizes.insert(0, in_features)
        super().__init__(in_features, hidden_sizes[1:], out_features, dropout)


@wrong("parameters", says="same value")
class StartsAtZero(Usual):
    def make_layers(self):
        layers = super().make_layers()
        for parameter in layers.parameters():
            nn.init.zeros_(parameter)
        return layers


@wrong("layers", says="negative scores")
class ReluOnTheOutput(Usual):
    def forward(self, x):
        return super().forward(x).relu()


@wrong("layers", says="negative inputs")
class ReluOnTheInput(Usual):
    def forward(self, x):
        return super().forward(x.relu())


@wrong("layers", says="no activation")
class NoActivation(Usual):
    def hidden(self, layer, x):
        return self.drop(layer(x))


@wrong("layers", says="not ReLU")
class ClippedRelu(Usual):
    def hidden(self, layer, x):
        return self.drop(F.relu6(layer(x)))


@wrong("layers", says="no activation")
class LastLayerKnownByItsSize(Usual):
    def hidden(self, layer, x):
        return layer(x) if layer.out_features == self.sizes[-1] else super().hidden(layer, x)


@wrong("layers", says="raw scores")
class Softmax(Usual):
    def forward(self, x):
        return super().forward(x).softmax(1)


@wrong("layers", says="squeezed")
class SqueezesOneOutput(Usual):
    def forward(self, x):
        return super().forward(x).squeeze(1)


@wrong("layers", says="dropout active")
class DropsByDefault(Usual):
    def __init__(self, in_features, hidden_sizes, out_features, dropout=0.5):
        super().__init__(in_features, hidden_sizes, out_features, dropout)


@wrong("no_hidden_layers", says="may be empty")
class NeedsAHiddenLayer(Usual):
    def __init__(self, in_features, hidden_sizes, out_features, dropout=0.0):
        super().__init__(in_features, [hidden_sizes[0], *hidden_sizes[1:]], out_features, dropout)


@wrong("eval_mode", says="dropout active")
class DropoutIgnoresTheMode(Usual):
    def drop(self, x):
        return F.dropout(x, self.p)


@wrong("dropout_in_training", says="missing")
class NeverDrops(Usual):
    def drop(self, x):
        return x


@wrong("dropout_in_training", says="on the input")
class DropsBeforeEachLayer(Usual):
    def hidden(self, layer, x):
        return layer(self.drop(x)).relu()


@wrong("dropout_in_training", says="on the output")
class DropsTheScores(Usual):
    def forward(self, x):
        return self.drop(super().forward(x))


@wrong("dropout_in_training", says="applied twice")
class DropsOnBothSidesOfRelu(Usual):
    def hidden(self, layer, x):
        return self.drop(self.drop(layer(x)).relu())


@wrong("dropout_in_training", says="rescale")
class SurvivorsNotScaled(Usual):
    def drop(self, x):
        return x * (torch.rand_like(x) >= self.p) if self.training else x


@wrong("dropout_in_training", says="in groups")
class ChannelDropout(Usual):
    def drop(self, x):
        return F.dropout1d(x, self.p, self.training)


@wrong("dropout_in_training", says="mask")
class OneMaskForEqualWidths(Usual):
    def forward(self, x):
        self.masks = {}
        return super().forward(x)

    def drop(self, x):
        return x * self.masks.setdefault(x.shape, super().drop(torch.ones_like(x)))


@wrong("trainable", says="in-place")
class DropoutOverwritesRelu(Usual):
    def drop(self, x):
        return F.dropout(x, self.p, self.training, inplace=True)


@wrong("unusual_sizes", says="in order")
class SortedNames(Usual):
    def forward(self, x):
        *hidden, last = (layer for _, layer in sorted(self.layers.named_children()))
        for layer in hidden:
            x = self.hidden(layer, x)
        return last(x)


@wrong("dropout_in_training", says="another model")
class RateOnTheClass(Usual):
    def make_layers(self):
        type(self).rate = self.p
        return super().make_layers()

    def drop(self, x):
        return F.dropout(x, self.rate, self.training)


@right
class OwnDropoutBeforeReluInPlace(Usual):
    def hidden(self, layer, x):
        return dropout(layer(x), self.p, self.training).relu_()


@right
class LazyLayers(Usual):
    def make_layers(self):
        return nn.ModuleList(nn.LazyLinear(size) for size in self.sizes[1:])


@right
class PointwiseConvolutions(Usual):
    def make_layers(self):
        return nn.ModuleList(nn.Conv1d(*pair, 1) for pair in pairwise(self.sizes))

    def forward(self, x):
        return super().forward(x[:, :, None])[:, :, 0]


@right
class OwnInitialisation(Usual):
    def make_layers(self):
        layers = super().make_layers()
        for layer in layers:
            nn.init.orthogonal_(layer.weight)
            nn.init.zeros_(layer.bias)
        nn.init.zeros_(layers[-1].weight)
        return layers


@right
class NestedWithSharedRelu(nn.Sequential):
    def __init__(self, in_features, hidden_sizes, out_features, dropout=0.0):
        relu, drop, sizes = nn.ReLU(inplace=True), nn.Dropout(dropout), [in_features] + hidden_sizes
        blocks = [nn.Sequential(nn.Linear(*pair), relu, drop) for pair in pairwise(sizes)]
        super().__init__(nn.Sequential(*blocks), nn.Linear(sizes[-1], out_features))


@right
class RawTransposedAndBackToFront(nn.Module):
    def __init__(self, in_features, hidden_sizes, out_features, dropout=0.0):
        super().__init__()
        self.p, pairs = dropout, [*pairwise([in_features, *hidden_sizes, out_features])][::-1]
        self.b = nn.ParameterList(torch.zeros(1, tall) for _, tall in pairs)
        self.w = nn.ParameterList(torch.randn(pair) / pair[0] ** 0.5 for pair in pairs)

    def forward(self, x):
        for layer in range(len(self.w) - 1, 0, -1):
            x = F.dropout((x @ self.w[layer] + self.b[layer]).clamp(min=0), self.p, self.training)
        return x @ self.w[0] + self.b[0]
