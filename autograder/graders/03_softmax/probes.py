"""Runs a table of named cases in one round trip, which all of an exercise's checks share."""

import torch

ORDINARY = "ordinary"  # the first case of each table
CHANGED = (
    "Your code changes its input in place. Look for `-=` and its kin, assignment to a slice, "
    "or a method whose name ends in an underscore."
)


def is_unchanged(copy, original):
    return not copy.requires_grad and torch.equal(copy.cpu(), original)


def try_each(function, cases, device):
    """The results by name, less special cases that raise, and whether all arguments survived."""
    results, unchanged = {}, True
    for name, args in cases.items():
        copies = [tensor.to(device, copy=True) for tensor in args]
        try:
            results[name] = function(*copies)
        except Exception:
            if name == ORDINARY:
                raise
        unchanged &= all(map(is_unchanged, copies, args))
    return results, unchanged


def results(answer, cases):
    return answer.shared(try_each, cases, answer.device)[0]


def result_for(answer, cases, name):
    """A case that raised is run again alone, so that its error fails only the check that asks."""
    found = results(answer, cases)
    return found[name] if name in found else answer(*cases[name])


def assert_unchanged(answer, cases):
    assert answer.shared(try_each, cases, answer.device)[1], CHANGED


def by_columns(tensor):
    """The same values, laid out as a transpose is."""
    return tensor.transpose(0, -1).contiguous().transpose(0, -1)
