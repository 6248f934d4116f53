import torch
from torch import nn

from torchgrade.grader import right, wrong


class Registered(nn.Module):
    def __init__(self, in_features, classes):
        super().__init__()
        self.w = nn.Parameter(torch.randn(in_features, classes) / in_features**0.5)
        self.b = nn.Parameter(torch.zeros(classes))


@wrong("parameters", says="only nn.Parameter")
class PlainTensors(nn.Module):
    def __init__(self, in_features, classes):
        super().__init__()
        self.w, self.b = init_parameters(in_features, classes)

    def forward(self, x):
        return x @ self.w + self.b


@wrong("parameters", says="__init__ has not run")
class NoSuperInit(nn.Module):
    def __init__(self, in_features, classes):
        self.w, self.b = map(nn.Parameter, init_parameters(in_features, classes))

    def forward(self, x):
        return x @ self.w + self.b


@wrong("parameters", says="uses nn.Linear")
class BuiltInLayer(nn.Module):
    def __init__(self, in_features, classes):
        super().__init__()
        self.layer = nn.Linear(in_features, classes)

    def forward(self, x):
        return self.layer(x)


@wrong("parameters", says="no gradient")
class ComputesWithData(Registered):
    def forward(self, x):
        return x @ self.w.data + self.b


@wrong("scores", says="bias is left out")
class BiasUnused(Registered):
    def forward(self, x):
        return x @ self.w


@wrong("scores", says="These are probabilities")
class Softmax(Registered):
    def forward(self, x):
        return (x @ self.w + self.b).softmax(-1)


@wrong("scores", says="log-probabilities")
class LogSoftmax(Registered):
    def forward(self, x):
        return log_softmax(x @ self.w + self.b)


@wrong("any_model", says="batch axis")
class Squeezed(Registered):
    def forward(self, x):
        return (x @ self.w + self.b).squeeze()


@wrong("any_model", says="class axis")
class LastAxisSqueezed(Registered):
    def forward(self, x):
        return (x @ self.w + self.b).squeeze(-1)


@right
class StoredTransposed(nn.Module):
    def __init__(self, in_features, classes):
        super().__init__()
        self.offset = nn.Parameter(torch.zeros(1, classes))
        self.matrix = nn.Parameter(torch.randn(classes, in_features) / in_features**0.5)

    def forward(self, x):
        return torch.einsum("nd,cd->nc", x, self.matrix) + self.offset


@right
class InAParameterList(nn.Module):
    def __init__(self, in_features, classes):
        super().__init__()
        self.both = nn.ParameterList(init_parameters(in_features, classes))

    def forward(self, x):
        return x @ self.both[0] + self.both[1]


@right
class ByColumns(nn.Module):
    def __init__(self, in_features, classes):
        super().__init__()
        self.offsets = nn.Parameter(torch.zeros(classes, 1))
        self.slopes = nn.Parameter(torch.zeros(1, classes, in_features))

    def forward(self, x):
        return (self.slopes[0] @ x.T + self.offsets).T
