import random

import numpy as np
import torch

from torchgrade.grader import right, wrong


def shuffled(n, seed):
    return torch.randperm(n, generator=torch.Generator().manual_seed(seed))


def cut(order, valid_fraction):
    held = round(len(order) * valid_fraction)
    return order[held:], order[:held]


@wrong("partition", says="overlap")
def two_shuffles(n, valid_fraction, seed):
    generator = torch.Generator().manual_seed(seed)
    train, _ = cut(torch.randperm(n, generator=generator), valid_fraction)
    _, valid = cut(torch.randperm(n, generator=generator), valid_fraction)
    return train, valid


@wrong("partition", says="lost")
def skips_a_row(n, valid_fraction, seed):
    train, valid = cut(shuffled(n, seed), valid_fraction)
    return train[1:], valid


@wrong("partition", says="nearest")
def rounds_down(n, valid_fraction, seed):
    order, held = shuffled(n, seed), int(n * valid_fraction)
    return order[held:], order[:held]


@wrong("partition", says="swapped")
def swapped(n, valid_fraction, seed):
    return cut(shuffled(n, seed), valid_fraction)[::-1]


@wrong("any_size", says="swapped")
def minus_zero(n, valid_fraction, seed):
    order, held = shuffled(n, seed), round(n * valid_fraction)
    return order[:-held], order[-held:]


@wrong("seeded", says="block")
def never_shuffled(n, valid_fraction, seed):
    return cut(torch.arange(n), valid_fraction)


@wrong("seeded", says="block")
def rotated(n, valid_fraction, seed):
    return cut(torch.arange(n).roll(seed), valid_fraction)


@wrong("seeded", says="two different splits")
def generator_not_passed(n, valid_fraction, seed):
    generator = torch.Generator().manual_seed(seed)
    return cut(torch.randperm(n), valid_fraction)


@wrong("seeded", says="two different splits")
def zero_is_no_seed(n, valid_fraction, seed):
    return cut(torch.tensor(np.random.default_rng(seed or None).permutation(n)), valid_fraction)


@wrong("seeded", says="not used")
def fixed_seed(n, valid_fraction, seed):
    return cut(shuffled(n, 42), valid_fraction)


@wrong("global_generators", says="global generator")
def seeds_torch(n, valid_fraction, seed):
    torch.manual_seed(seed)
    return cut(torch.randperm(n), valid_fraction)


@wrong("global_generators", says="global generator")
def seeds_numpy(n, valid_fraction, seed):
    np.random.seed(seed)
    return cut(torch.tensor(np.random.permutation(n)), valid_fraction)


@wrong("any_size", says="even side")
def rounds_half_up(n, valid_fraction, seed):
    order, held = shuffled(n, seed), int(n * valid_fraction + 0.5)
    return order[held:], order[:held]


@wrong("seeded", says="in the same part")
def last_row_never_moves(n, valid_fraction, seed):
    return cut(torch.cat([shuffled(n - 1, seed), torch.tensor([n - 1])]), valid_fraction)


@wrong("seeded", says="not as it is given")
def zero_becomes_a_default(n, valid_fraction, seed):
    return cut(shuffled(n, seed or 42), valid_fraction)


@right
def numpy_generator(n, valid_fraction, seed):
    return cut(torch.from_numpy(np.random.default_rng(seed).permutation(n)), valid_fraction)


@right
def sorted_parts(n, valid_fraction, seed):
    in_valid = torch.zeros(n, dtype=torch.bool)
    in_valid[random.Random(seed).sample(range(n), round(n * valid_fraction))] = True
    return [torch.arange(n)[~in_valid], torch.arange(n)[in_valid]]


@right
def global_state_put_back(n, valid_fraction, seed):
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return cut(torch.rand(n).argsort(), valid_fraction)
