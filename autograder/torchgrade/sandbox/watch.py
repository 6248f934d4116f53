"""Notices calls to forbidden torch functions, under whatever name they were reached."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from torch.overrides import TorchFunctionMode

from torchgrade.sandbox.requests import GRADERS

seen: list[str] = []


@dataclass(frozen=True)
class Forbidden:
    words: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()

    def covers(self, name: str) -> bool:
        return any(word in name for word in self.words) and name not in self.allowed


class Watch(TorchFunctionMode):
    """Records and does not raise, so that a `try` in the answer hides nothing."""

    def __init__(self, forbidden: Forbidden) -> None:
        super().__init__()
        self.forbidden = forbidden

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name = getattr(function, "__name__", "")
        if self.forbidden.covers(name) and not _inside_stand_in():
            seen.append(name)
        return function(*args, **(kwargs or {}))


def first_seen() -> str:
    return seen[0] if seen else ""


def _inside_stand_in() -> bool:
    return any(
        frame.f_code.co_qualname.startswith("stand_in")
        and frame.f_globals.get("__name__", "").startswith(GRADERS)
        for frame, _ in traceback.walk_stack(None)
    )
