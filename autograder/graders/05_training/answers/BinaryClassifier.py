import torch
from torch import nn

from torchgrade.grader import right, wrong


class TwoLayers(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = nn.Linear(5, 300), nn.Linear(300, 1)

    def forward(self, x):
        return self.second(self.first(x).relu()).sigmoid()[:, 0]


@wrong("probabilities", says="raw scores")
class NoSigmoid(TwoLayers):
    def forward(self, x):
        return self.second(self.first(x).relu())[:, 0]


@wrong("probabilities", says="no activation")
class NoActivation(TwoLayers):
    def forward(self, x):
        return self.second(self.first(x)).sigmoid()[:, 0]


@wrong("probabilities", says="below 0.5")
class ReluOnTheScore(TwoLayers):
    def forward(self, x):
        return self.second(self.first(x).relu()).relu().sigmoid()[:, 0]


@wrong("probabilities", says="layer by layer")
class SoftmaxOfOneScore(TwoLayers):
    def forward(self, x):
        return self.second(self.first(x).relu()).softmax(1)[:, 0]


@wrong("probabilities", says="layer by layer")
class ReluOnTheInput(TwoLayers):
    def forward(self, x):
        return super().forward(x.relu())


@wrong("shape", says="axis left over")
class Column(TwoLayers):
    def forward(self, x):
        return super().forward(x).unsqueeze(1)


@wrong("shape", says="batch axis")
class SqueezesEveryAxis(TwoLayers):
    def forward(self, x):
        return self.second(self.first(x).relu()).sigmoid().squeeze()


@wrong("parameters", says="bias")
class NoOutputBias(TwoLayers):
    def __init__(self):
        super().__init__()
        self.second = nn.Linear(300, 1, bias=False)


@wrong("parameters", says="not registered")
class LayersMadeInForward(nn.Module):
    def forward(self, x):
        return TwoLayers().to(x.device)(x)


@wrong("parameters", says="no gradient")
class CutGraph(TwoLayers):
    def forward(self, x):
        return self.second(self.first(x).relu().detach()).sigmoid()[:, 0]


@wrong("nothing_more", says="clamp")
class ClampedProbabilities(TwoLayers):
    def forward(self, x):
        return super().forward(x).clamp(1e-6, 1 - 1e-6)


@wrong("nothing_more", says="clipped")
class ClipsItsInputs(TwoLayers):
    def forward(self, x):
        return super().forward(x.clamp(-100, 100))


@wrong("nothing_more", says="either mode")
class ClassesInEvalMode(TwoLayers):
    def forward(self, x):
        return super().forward(x) if self.training else super().forward(x).round()


@right
class LazySequential(nn.Sequential):
    def __init__(self):
        layers = [nn.LazyLinear(300), nn.ReLU(inplace=True), nn.LazyLinear(1), nn.Flatten(0)]
        super().__init__(*layers, nn.Sigmoid())


@right
class RawParameters(nn.Module):
    def __init__(self):
        super().__init__()
        self.v, self.c = nn.Parameter(torch.randn(300) / 17), nn.Parameter(torch.zeros(()))
        self.w, self.b = nn.Parameter(torch.randn(5, 300) / 2), nn.Parameter(torch.zeros(300))

    def forward(self, x):
        return 1 / (1 + torch.exp(-((x @ self.w + self.b).clamp(min=0) @ self.v + self.c)))
