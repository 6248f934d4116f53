import torch
from torch.utils.data import Subset, TensorDataset

from torchgrade.grader import right, wrong


def build(x, y, train, valid):
    train_x, valid_x = minmax_scale(x[train], x[valid])
    return ArrayDataset(train_x, y[train]), ArrayDataset(valid_x, y[valid])


@wrong("rows_keep_labels", says="come apart")
def features_shuffled_alone(x, y, valid_fraction, seed):
    return build(x[torch.randperm(len(x))], y, *split_indices(len(x), valid_fraction, seed))


@wrong("clean_split", says="different splits")
def two_splits(x, y, valid_fraction, seed):
    train, _ = split_indices(len(x), valid_fraction, seed)
    _, valid = split_indices(len(x), valid_fraction, seed + 1)
    return build(x, y, train, valid)


@wrong("clean_split", says="valid_fraction")
def fixed_fraction(x, y, valid_fraction, seed):
    return build(x, y, *split_indices(len(x), 0.2, seed))


@wrong("no_leak", says="before the split")
def scaled_before_the_split(x, y, valid_fraction, seed):
    x, _ = minmax_scale(x, x)
    return [ArrayDataset(x[rows], y[rows]) for rows in split_indices(len(x), valid_fraction, seed)]


@wrong("no_leak", says="fitted on the validation rows")
def each_scaled_by_itself(x, y, valid_fraction, seed):
    parts = split_indices(len(x), valid_fraction, seed)
    return [ArrayDataset(minmax_scale(x[rows], x[rows])[0], y[rows]) for rows in parts]


@wrong("no_leak", says="not scaled at all")
def scaling_deleted(x, y, valid_fraction, seed):
    return [ArrayDataset(x[rows], y[rows]) for rows in split_indices(len(x), valid_fraction, seed)]


@wrong("seeded", says="global generator")
def shuffled_together_without_a_seed(x, y, valid_fraction, seed):
    order = torch.randperm(len(x))
    return build(x[order], y[order], *split_indices(len(x), valid_fraction, seed))


@wrong("seeded", says="not used")
def fixed_seed(x, y, valid_fraction, seed):
    return build(x, y, *split_indices(len(x), valid_fraction, 0))


@wrong("seeded", says="block")
def a_block_from_a_seeded_place(x, y, valid_fraction, seed):
    rows, held = torch.arange(len(x)).roll(seed % len(x)), round(len(x) * valid_fraction)
    return build(x, y, rows[held:], rows[:held])


@wrong("inputs_unchanged", says="in place")
def scaled_in_place(x, y, valid_fraction, seed):
    train, valid = split_indices(len(x), valid_fraction, seed)
    x[train], x[valid] = minmax_scale(x[train], x[valid])
    return ArrayDataset(x[train], y[train]), ArrayDataset(x[valid], y[valid])


@wrong("seeded", says="seed 0")
def zero_is_no_seed(x, y, valid_fraction, seed):
    seed = seed or int(torch.randint(10**6, ()))
    return build(x, y, *split_indices(len(x), valid_fraction, seed))


@wrong("any_data", says="labels are altered")
def classes_renumbered(x, y, valid_fraction, seed):
    return build(x, y.unique(return_inverse=True)[1], *split_indices(len(x), valid_fraction, seed))


@right
def subsets_of_one_dataset(x, y, valid_fraction, seed):
    train, valid = split_indices(len(x), valid_fraction, seed)
    everything = TensorDataset(minmax_scale(x[train], x)[1], y)
    return Subset(everything, train.tolist()), Subset(everything, valid.tolist())


@right
def shuffled_together_with_the_seed(x, y, valid_fraction, seed):
    order = torch.randperm(len(x), generator=torch.Generator().manual_seed(seed))
    return build(x[order], y[order], *split_indices(len(x), valid_fraction, seed))
