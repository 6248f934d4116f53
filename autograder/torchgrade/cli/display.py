"""Progress bars, tables and lines."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from torchgrade.text import aligned, printable

T = TypeVar("T")


def track(items: Iterable[T], total: int, description: str) -> Iterable[T]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        return items
    return progress.track(items, description, total, console=console, transient=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(aligned([headings, *([str(value) for value in row] for row in rows)]))


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
