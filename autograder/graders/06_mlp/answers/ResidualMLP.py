import torch
from torch import nn

from torchgrade.grader import right, wrong


class Repaired(nn.Module):
    def __init__(self, width, depth, out_features):
        super().__init__()
        self.gain = self.make_gain()
        self.blocks = self.make_blocks(width, depth)
        self.head = nn.Linear(width, out_features)

    def make_gain(self):
        return nn.Parameter(torch.tensor(0.1))

    def make_blocks(self, width, depth):
        return nn.ModuleList(nn.Linear(width, width) for _ in range(depth))

    def forward(self, x):
        for block in self.blocks:
            x = x + self.gain * block(x).relu()
        return self.head(x)


@wrong("parameters", says="plain lists")
class StillAPlainList(Repaired):
    def make_blocks(self, width, depth):
        return [nn.Linear(width, width) for _ in range(depth)]


@wrong("parameters", says="used twice")
class StillMultiplied(Repaired):
    def make_blocks(self, width, depth):
        return nn.ModuleList([nn.Linear(width, width)] * depth)


@wrong("parameters", says="nn.Parameter")
class GainStillATensor(Repaired):
    def make_gain(self):
        return torch.tensor(0.1, requires_grad=True)


@wrong("parameters", says="built in `forward`")
class HeadBuiltAtTheFirstCall(Repaired):
    def __init__(self, width, depth, out_features):
        super().__init__(width, depth, out_features)
        self.head, self.sizes = None, (width, out_features)

    def forward(self, x):
        self.head = self.head or nn.Linear(*self.sizes, device=x.device)
        return super().forward(x)


@wrong("layers", says="not added back")
class SkipLost(Repaired):
    def forward(self, x):
        for block in self.blocks:
            x = self.gain * block(x).relu()
        return self.head(x)


@wrong("trainable", says="frozen")
class GainFrozen(Repaired):
    def make_gain(self):
        return nn.Parameter(torch.tensor(0.1), requires_grad=False)


@wrong("trainable", says="starts at 1")
class GainStartsAtOne(Repaired):
    def make_gain(self):
        return nn.Parameter(torch.ones(1))


@wrong("layers", says="out of order")
class GainInsideTheRelu(Repaired):
    def forward(self, x):
        for block in self.blocks:
            x = x + (self.gain * block(x)).relu()
        return self.head(x)


@right
class RegisteredByHand(Repaired):
    def make_gain(self):
        return nn.Parameter(torch.full((1, 1), 0.1))

    def make_blocks(self, width, depth):
        blocks = [nn.Linear(width, width) for _ in range(depth)]
        for index, block in enumerate(blocks):
            self.add_module(f"block{index}", block)
        return blocks[::-1]


@right
class BlocksInASequential(Repaired):
    def make_blocks(self, width, depth):
        return nn.Sequential(*(nn.LazyLinear(width) for _ in range(depth)))
