"""The course's figures. A topic's own are in `plots.<topic>`, which is imported on first use."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from torchlabs.plots._curves import curves
from torchlabs.plots._style import BLUE, COLOURS, GREEN, GREY, ORANGE, PURPLE, RED, figure

__all__ = ["BLUE", "COLOURS", "GREEN", "GREY", "ORANGE", "PURPLE", "RED", "curves", "figure"]


def __getattr__(topic: str) -> ModuleType:
    if not topic.isidentifier() or not find_spec(f"{__name__}.{topic}"):
        raise AttributeError(f"{__name__} has no figure or topic called {topic!r}")
    return import_module(f"{__name__}.{topic}")
