"""Progress bars, tables and lines. Text from students is never read as markup."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from torchgrade.text import printable

T = TypeVar("T")


def track(items: Iterable[T], total: int, description: str) -> Iterable[T]:
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        return items
    return progress.track(items, description, total, console=console, transient=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(heading, overflow="fold") for heading in headings)
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False, emoji=False, highlight=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


def say(lines: Iterable[str]) -> None:
    for line in lines:
        print(printable(line))


def shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
