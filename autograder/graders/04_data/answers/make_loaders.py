import torch
from torch.utils.data import BatchSampler, DataLoader, RandomSampler, Subset, SubsetRandomSampler

from torchgrade.grader import right, wrong


@wrong("training_order", says="never shuffled")
def never_shuffled(train_set, valid_set, batch_size):
    return DataLoader(train_set, batch_size), DataLoader(valid_set, batch_size)


@wrong("training_order", says="only once")
def shuffled_once(train_set, valid_set, batch_size):
    train_set = Subset(train_set, torch.randperm(len(train_set)).tolist())
    return DataLoader(train_set, batch_size), DataLoader(valid_set, batch_size)


@wrong("training_batches", says="last batch is dropped")
def short_batch_dropped(train_set, valid_set, batch_size):
    train_loader = DataLoader(train_set, batch_size, shuffle=True, drop_last=True)
    return train_loader, DataLoader(valid_set, batch_size)


@wrong("training_batches", says="exactly once")
def with_replacement(train_set, valid_set, batch_size):
    sampler = RandomSampler(train_set, replacement=True)
    return DataLoader(train_set, batch_size, sampler=sampler), DataLoader(valid_set, batch_size)


@wrong("training_batches", says="not a pair of")
def iterators(train_set, valid_set, batch_size):
    return iter(DataLoader(train_set, batch_size, True)), iter(DataLoader(valid_set, batch_size))


@wrong("validation_batches", says="keep their order")
def validation_shuffled(train_set, valid_set, batch_size):
    return [DataLoader(part, batch_size, shuffle=True) for part in (train_set, valid_set)]


@wrong("validation_batches", says="mixed up")
def training_set_twice(train_set, valid_set, batch_size):
    return DataLoader(train_set, batch_size, shuffle=True), DataLoader(train_set, batch_size)


@wrong("validation_batches", says="Every batch is full")
def default_batch_size(train_set, valid_set, batch_size):
    return DataLoader(train_set, batch_size, shuffle=True), DataLoader(valid_set)


@wrong("awkward_sizes", says="last batch is dropped")
def lone_row_dropped(train_set, valid_set, batch_size):
    is_lone = len(train_set) % batch_size == 1
    train_loader = DataLoader(train_set, batch_size, shuffle=True, drop_last=is_lone)
    return train_loader, DataLoader(valid_set, batch_size)


@right
def with_samplers(train_set, valid_set, batch_size):
    batches = BatchSampler(SubsetRandomSampler(range(len(train_set))), batch_size, False)
    return [DataLoader(train_set, batch_sampler=batches), DataLoader(valid_set, batch_size)]


@right
def own_generator_and_a_worker(train_set, valid_set, batch_size):
    generator = torch.Generator().manual_seed(0)
    train_loader = DataLoader(train_set, batch_size, True, generator=generator, num_workers=1)
    return train_loader, DataLoader(valid_set, batch_size)
