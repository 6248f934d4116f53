import numpy as np
import torch
from torch.utils.data import Dataset, TensorDataset

from torchgrade.grader import right, wrong


def require_same_length(features, labels):
    if len(features) != len(labels):
        raise ValueError("lengths differ")


class Sound(Dataset):
    def __init__(self, features, labels):
        require_same_length(features, labels)
        self.x, self.y = self.convert(features, labels)

    def convert(self, features, labels):
        return torch.as_tensor(features).float(), torch.as_tensor(labels).long()

    def __len__(self):
        return len(self.y)

    def __getitem__(self, index):
        return self.x[index], self.y[index]


@wrong("length", says="number of rows")
class FixedLength(Sound):
    def __len__(self):
        return 1000


@wrong("length", says="number of rows")
class CountsValues(Sound):
    def __len__(self):
        return self.x.numel()


@wrong("length", says="in the same place")
class StoredOnTheClass(Sound):
    def __init__(self, features, labels):
        require_same_length(features, labels)
        Sound.x, Sound.y = self.convert(features, labels)


@wrong("items", says="float32")
class Float64Features(Sound):
    def convert(self, features, labels):
        return torch.as_tensor(features), torch.as_tensor(labels).long()


@wrong("items", says="int64")
class FloatLabels(Sound):
    def __getitem__(self, index):
        return self.x[index], self.y[index].float()


@wrong("items", says="no axis")
class ColumnLabels(Sound):
    def __getitem__(self, index):
        return self.x[index], self.y[index, None]


@wrong("items", says="not a pair")
class Dictionary(Sound):
    def __getitem__(self, index):
        return {"x": self.x[index], "y": self.y[index]}


@wrong("items", says="second reading")
class ChangedOnEachAccess(Sound):
    def __getitem__(self, index):
        row = self.x[index].clone()
        self.x[index] /= 2
        return row, self.y[index]


@wrong("any_arrays", says="int64")
class LabelsAsGiven(Sound):
    def convert(self, features, labels):
        return torch.as_tensor(features).float(), labels


@wrong("any_arrays", says="an array or a tensor")
class ArraysOnly(Sound):
    def convert(self, features, labels):
        return torch.from_numpy(features).float(), torch.from_numpy(labels).long()


@wrong("any_arrays", says="as they were given")
class Squeezed(Sound):
    def __getitem__(self, index):
        return self.x[index].squeeze(), self.y[index]


@wrong("past_the_end", says="ends only at an IndexError")
class WrapsRound(Sound):
    def __getitem__(self, index):
        return self.x[index % len(self)], self.y[index % len(self)]


@wrong("lengths_differ", says="AssertionError")
class Asserts(Sound):
    def __init__(self, features, labels):
        assert len(features) == len(labels)
        self.x, self.y = self.convert(features, labels)


@wrong("lengths_differ", says="whichever is the longer")
class RefusesOneWayOnly(Sound):
    def __init__(self, features, labels):
        if len(labels) < len(features):
            raise ValueError("too few labels")
        self.x, self.y = self.convert(features, labels)


@wrong("inputs_unchanged", says="share its memory")
class UsesTheCallersMemory(Sound):
    def convert(self, features, labels):
        return torch.as_tensor(features).float(), torch.as_tensor(labels).long().add_(1)

    def __getitem__(self, index):
        return self.x[index], self.y[index] - 1


@wrong("any_arrays", says="as they were given")
class LabelsThroughFloat(Sound):
    def convert(self, features, labels):
        return torch.as_tensor(features).float(), torch.as_tensor(labels).float().long()


@wrong("any_arrays", says="float32")
class HalfStaysHalf(Sound):
    def convert(self, features, labels):
        x = torch.as_tensor(features)
        return x if x.dtype == torch.float16 else x.float(), torch.as_tensor(labels).long()


@right
class OnTensorDataset(TensorDataset):
    def __init__(self, features, labels):
        require_same_length(features, labels)
        super().__init__(torch.as_tensor(features).float(), torch.as_tensor(labels).long())


@right
class ConvertsOnAccess(Sound):
    def convert(self, features, labels):
        return features, labels

    def __getitem__(self, index):
        return [torch.as_tensor(self.x[index], dtype=torch.float32), int(self.y[index])]


@right
class NumPyLabels(Sound):
    def convert(self, features, labels):
        return torch.tensor(np.asarray(features, np.float32)), np.asarray(labels).astype(np.int64)
