import torch
import torch.nn.functional as F
from torch import nn

from torchgrade.grader import right, wrong


class Usual(nn.Module):
    """A right answer in steps, so that each answer below shows only what it changes."""

    def __init__(self):
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(1, 20, 5), nn.Conv2d(20, 50, 5)
        self.fc1, self.fc2 = nn.Linear(800, 500), nn.Linear(500, 10)

    def stage(self, conv, x):
        return F.max_pool2d(conv(x).relu(), 2)

    def flatten(self, x):
        return x.flatten(1)

    def hidden(self, x):
        return self.fc1(x).relu()

    def finish(self, scores):
        return scores.log_softmax(-1)

    def forward(self, x):
        x = self.stage(self.conv2, self.stage(self.conv1, x))
        return self.finish(self.fc2(self.hidden(self.flatten(x))))


@wrong("any_batch", says="batch axis")
class BatchFlattened(Usual):
    def flatten(self, x):
        return x.flatten()


@wrong("any_batch", says="batch axis")
class BatchFixed(Usual):
    def flatten(self, x):
        return x.view(64, -1)


@wrong("any_batch", says="batch axis")
class BatchSqueezed(Usual):
    def finish(self, scores):
        return scores.log_softmax(1).squeeze()


@wrong("layers", says="mixes up the axes")
class ViewMixesImages(Usual):
    def flatten(self, x):
        return x.view(800, -1).T


@wrong("layers", says="negative scores")
class ReluBeforeLogSoftmax(Usual):
    def finish(self, scores):
        return scores.relu().log_softmax(1)


@wrong("layers", says="raw scores")
class RawScores(Usual):
    def finish(self, scores):
        return scores


@wrong("layers", says="batch axis")
class SoftmaxOverTheBatch(Usual):
    def finish(self, scores):
        return scores.log_softmax(0)


@wrong("layers", says="logarithm of a tiny number")
class LogOfSoftmax(Usual):
    def finish(self, scores):
        return scores.softmax(1).log()


@wrong("layers", says="in eval mode")
class ProbabilitiesInEvalMode(Usual):
    def finish(self, scores):
        return scores.log_softmax(1) if self.training else scores.softmax(1)


@wrong("layers", says="averages")
class AveragePooling(Usual):
    def stage(self, conv, x):
        return F.avg_pool2d(conv(x).relu(), 2)


@wrong("layers", says="ReLU is missing")
class NoReluAfterLinear(Usual):
    def hidden(self, x):
        return self.fc1(x)


@wrong("layers", says="step is missing, extra")
class LeakyRelu(Usual):
    def hidden(self, x):
        return F.leaky_relu(self.fc1(x))


@wrong("layers", says="dropout")
class ExtraDropout(Usual):
    def hidden(self, x):
        return F.dropout(self.fc1(x).relu(), 0.1, self.training)


@wrong("parameters", says="used twice")
class ConvReused(Usual):
    def __init__(self):
        super().__init__()
        del self.conv1

    def forward(self, x):
        x = self.stage(self.conv2, x.expand(-1, 20, -1, -1))
        x = self.stage(self.conv2, x[:, :20])
        return self.finish(self.fc2(self.hidden(self.flatten(x))))


@wrong("parameters", says="built in `forward`")
class LayerBuiltInForward(Usual):
    def hidden(self, x):
        self.fc1 = nn.Linear(x.shape[1], 500, device=x.device)
        return self.fc1(x).relu()


@wrong("parameters", says="no bias")
class NoOutputBias(Usual):
    def __init__(self):
        super().__init__()
        self.fc2 = nn.Linear(500, 10, bias=False)


@wrong("trainable", says="graph is cut")
class FeaturesDetached(Usual):
    def flatten(self, x):
        return x.detach().flatten(1)


@wrong("layers", says="whole batch")
class BatchWideMaximum(Usual):
    def finish(self, scores):
        shifted = scores - scores.max()
        return shifted - shifted.exp().sum(1, keepdim=True).log()


@right
class PoolingFirstAndReluInPlace(Usual):
    def stage(self, conv, x):
        return F.relu(F.max_pool2d(conv(x), 2), inplace=True)


@right
class ChannelsLast(Usual):
    def flatten(self, x):
        return x.permute(0, 2, 3, 1).reshape(-1, 800)


@right
class OwnPooling(Usual):
    def stage(self, conv, x):
        return max_pool_by_hand(conv(x).clamp(min=0), 2)


@right
class LazyNestedAndBackToFront(nn.Module):
    def __init__(self):
        super().__init__()
        relu, pool = nn.ReLU(), nn.MaxPool2d(2)
        head = nn.Sequential(nn.LazyLinear(500), relu, nn.LazyLinear(10), nn.LogSoftmax(dim=1))
        body = nn.Sequential(nn.LazyConv2d(20, 5), relu, pool, nn.LazyConv2d(50, 5), relu, pool)
        self.parts = nn.ModuleDict({"head": head, "body": body})

    def forward(self, images):
        return self.parts["head"](self.parts["body"](images).view(len(images), -1))


@right
class RawParametersTransposed(nn.Module):
    def __init__(self):
        super().__init__()
        shapes = [(500, 10), (800, 500), (5, 5, 20, 50), (5, 5, 1, 20)]
        self.b = nn.ParameterList(torch.zeros(1, shape[-1]) for shape in shapes)
        self.w = nn.ParameterList(0.05 * torch.randn(shape) for shape in shapes)

    def forward(self, x):
        for layer in (3, 2):
            x = F.conv2d(x, self.w[layer].permute(3, 2, 0, 1), self.b[layer][0])
            x = F.max_pool2d(x * (x > 0), 2)
        scores = (x.flatten(1) @ self.w[1] + self.b[1]).relu() @ self.w[0] + self.b[0]
        return scores - scores.logsumexp(1, keepdim=True)


@right
class AllConvolutions(nn.Sequential):
    def __init__(self):
        super().__init__(nn.Conv2d(1, 20, 5), nn.MaxPool2d(2), nn.ReLU())
        self.extend([nn.Conv2d(20, 50, 5), nn.MaxPool2d(2), nn.ReLU(), nn.Conv2d(50, 500, 4)])
        self.extend([nn.ReLU(), nn.Conv2d(500, 10, 1), nn.Flatten(), nn.LogSoftmax(1)])
        nn.init.zeros_(self[-3].weight)
