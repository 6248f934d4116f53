import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence

from torchgrade.grader import right, wrong


def parts(items):
    jets, labels = zip(*items)
    padded = pad_sequence(jets, batch_first=True)
    lengths = torch.tensor([len(jet) for jet in jets])
    return padded, torch.arange(padded.shape[1]) < lengths[:, None], torch.tensor(labels)


@wrong("padded", says="batch axis")
def batch_second(items):
    return pad_sequence([jet for jet, _ in items]), *parts(items)[1:]


@wrong("padded", says="loses data")
def cut_to_the_shortest(items):
    shortest = min(len(jet) for jet, _ in items)
    return parts([(jet[:shortest], label) for jet, label in items])


@wrong("padded", says="batch's order")
def sorted_by_length(items):
    return parts(sorted(items, key=lambda item: -len(item[0])))


@wrong("padded", says="longest item")
def fixed_length(items):
    padded, mask, labels = parts(items)
    extra = 64 - padded.shape[1]
    return F.pad(padded, (0, 0, 0, extra)), F.pad(mask, (0, extra)), labels


@wrong("mask", says="all zeros")
def mask_from_the_values(items):
    padded, _, labels = parts(items)
    return padded, (padded != 0).any(-1), labels


@wrong("mask", says="inverted")
def marks_the_padding(items):
    padded, mask, labels = parts(items)
    return padded, ~mask, labels


@wrong("mask", says="True and False")
def float_mask(items):
    padded, mask, labels = parts(items)
    return padded, mask.float(), labels


@wrong("labels", says="int64")
def float_labels(items):
    return *parts(items)[:2], torch.Tensor([label for _, label in items])


@wrong("items_unchanged", says="in place")
def pads_the_list(items):
    padded, mask, labels = parts(items)
    items[:] = zip(padded, labels)
    return padded, mask, labels


@wrong("labels", says="cannot hold every integer")
def labels_through_float(items):
    return *parts(items)[:2], torch.Tensor([label for _, label in items]).long()


@wrong("padded", says="longest item")
def length_capped(items):
    return parts([(jet[:512], label) for jet, label in items])


@right
def built_in_padding(items):
    return list(parts(items))


@right
def padded_one_by_one(items):
    longest = max(len(jet) for jet, _ in items)
    padded = torch.stack([F.pad(jet, (0, 0, 0, longest - len(jet))) for jet, _ in items])
    mask = torch.tensor([[slot < len(jet) for slot in range(longest)] for jet, _ in items])
    return padded, mask, torch.LongTensor([label for _, label in items])


@wrong("mask", says="of any value")
def padding_found_by_a_sentinel(items):
    padded = nn.utils.rnn.pad_sequence([jet for jet, _ in items], True, -1.0)
    mask = (padded != -1).any(-1)
    return padded.masked_fill(~mask[..., None], 0), mask, torch.tensor([y for _, y in items])
