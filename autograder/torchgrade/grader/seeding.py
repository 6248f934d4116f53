"""Hidden inputs: the same for every student and every regrade, and unknown to all of them."""

import hashlib
import random
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import update_wrapper
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np
import torch

from torchgrade.judging.job import Margin
from torchgrade.sandbox import settings

T = TypeVar("T")


@dataclass
class _Current:
    secret: str = ""
    exercise: str = ""
    values: dict[Hashable, Any] = field(default_factory=dict)


_current = _Current()
margins: list[Margin] = []


def use_secret(secret: str) -> None:
    if secret != _current.secret:
        _current.secret, _current.values = secret, {}


def seed_for(*purpose: object) -> int:
    """A seed that tells nothing of the secret, or of the seed for any other purpose."""
    digest = hashlib.sha256(repr((_current.secret, *purpose)).encode()).digest()
    return int.from_bytes(digest[:7])


def begin_check(exercise: str, name: str) -> None:
    _current.exercise = exercise
    settings.seed(seed_for("inputs", exercise, name))


def record_margin(name: str, value: float, threshold: float) -> None:
    margins.append(Margin(_current.exercise, name, float(value), float(threshold)))


class once(Generic[T]):
    """Decorates a function that is seeded from the secret, and run once a class."""

    def __init__(self, function: Callable[..., T]) -> None:
        self._function = function
        update_wrapper(self, function)

    def __call__(self, *args: Hashable, **kwargs: Hashable) -> T:
        key = (self._function.__module__, self._function.__qualname__, args, *kwargs.items())
        if key not in _current.values:
            # Whether this runs now or ran earlier must not change what the check draws next.
            states = torch.get_rng_state(), np.random.get_state(), random.getstate()
            settings.seed(seed_for(*key))
            try:
                _current.values[key] = self._function(*args, **kwargs)
            finally:
                torch.set_rng_state(states[0])
                np.random.set_state(states[1])
                random.setstate(states[2])
        return _current.values[key]

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            f"A probe names {self._function.__name__}, which is a @once function and stays outside "
            "the sandbox. Pass what the probe needs as an argument."
        )
