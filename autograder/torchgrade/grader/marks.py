"""The pytest marks that a check may carry."""

from collections.abc import Iterable

import pytest


def weight(share: float) -> pytest.MarkDecorator:
    if not share > 0:
        raise ValueError(f"A check's weight must be above 0, not {share}.")
    return _mark("weight", share)


def seconds(limit: float) -> pytest.MarkDecorator:
    return _mark("seconds", limit)


def forbid(*words: str, allow: Iterable[str] = ()) -> pytest.MarkDecorator:
    return _mark("forbid", words, tuple(allow))


def _mark(name: str, *values: object) -> pytest.MarkDecorator:
    return getattr(pytest.mark, name).with_args(*values)


side_promise = _mark("side_promise")
heavy = _mark("heavy")
on_cpu = _mark("on_cpu")
