"""Promises, and which of them belong to a lab."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

BUNDLED = "torchlabs.checks."

Facts = tuple[tuple[str, str], ...]  # (label, value), such as ("expected", "3")


@dataclass(frozen=True)
class Promise:
    exercise: str
    title: str
    hint: str
    test: Callable[[Any], object]


class Broken(AssertionError):
    """The learner's code does not keep a promise."""

    def __init__(self, seen: str, facts: Facts = ()) -> None:
        super().__init__(seen)
        self.facts = facts


# Keyed by module, exercise and title, so that running a cell again replaces its promises.
_registered: dict[tuple[str, str, str], Promise] = {}


def register(promise: Promise) -> None:
    _registered[promise.test.__module__, promise.exercise, promise.title] = promise


def promises_of(lab: str, notebook_module: str) -> dict[str, list[Promise]]:
    """Each exercise's promises: those of the lab's module, then those written in the notebook."""
    sources = (_import_checks(lab), notebook_module)
    exercises: dict[str, list[Promise]] = {}
    for (module, exercise, _), promise in sorted(
        _registered.items(), key=lambda item: item[0][0] == notebook_module
    ):
        if module in sources:
            exercises.setdefault(exercise, []).append(promise)
    return exercises


def _import_checks(lab: str) -> str | None:
    """Import `lab<lab>.py` from beside the notebook or, failing that, from this package."""
    module = "lab" + lab.replace(".", "_")
    for name in (module, BUNDLED + module):
        if find_spec(name):
            return import_module(name).__name__
    return None
