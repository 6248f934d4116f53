import torch
from torch import nn

from torchgrade.grader import right, wrong


class Plain(nn.Module):
    def __init__(self, n_features):
        super().__init__()
        self.a = nn.Parameter(torch.randn(n_features, 1))
        self.b = nn.Parameter(torch.randn(1))

    def forward(self, x):
        return x @ self.a + self.b


@wrong("several_columns", says="registered")
class ScaledAfterWrapping(nn.Module):
    def __init__(self, n_features):
        super().__init__()
        self.a = 0.1 * nn.Parameter(torch.randn(n_features, 1))
        self.b = nn.Parameter(torch.zeros(1))

    def forward(self, x):
        return x @ self.a + self.b


@wrong("several_columns", says="one for each column")
class InterceptForEachColumn(Plain):
    def __init__(self, n_features):
        super().__init__(n_features)
        self.b = nn.Parameter(torch.zeros(n_features))

    def forward(self, x):
        return x @ self.a + self.b.sum()


@wrong("several_columns", says="nn.Linear")
class BuiltIn(nn.Sequential):
    def __init__(self, n_features):
        super().__init__(nn.Linear(n_features, 1))


@wrong("several_columns", says="row with one number")
class ColumnsNotSummed(Plain):
    def forward(self, x):
        return x * self.a.T + self.b


@wrong("several_columns", says="used once")
class InterceptAddedForEachColumn(Plain):
    def forward(self, x):
        return (x * self.a.T + self.b).sum(1, keepdim=True)


@wrong("several_columns", says="used once")
class InterceptUnused(Plain):
    def forward(self, x):
        return x @ self.a


@wrong("trainable", says="no gradient")
class SlopesCutOff(Plain):
    def forward(self, x):
        return x @ self.a.data + self.b


@wrong("special_inputs", says="negative")
class InterceptClipped(Plain):
    def forward(self, x):
        return x @ self.a + self.b.clamp(min=-100)


@right
class OneVector(nn.Module):
    def __init__(self, n_features):
        super().__init__()
        self.theta = nn.Parameter(torch.zeros(n_features + 1))

    def forward(self, x):
        return (self.theta[0] + x @ self.theta[1:]).unsqueeze(1)


@right
class ScalarForEachColumn(nn.Module):
    def __init__(self, n_features):
        super().__init__()
        self.b = nn.Parameter(torch.tensor(0.0))
        self.a = nn.ParameterList(torch.tensor(1.0) for _ in range(n_features))

    def forward(self, x):
        return self.b + sum(a * column for a, column in zip(self.a, x.split(1, dim=1)))
