"""Stands in for Jupyter's kernel inside the sandbox. The judge calls these functions by request."""

import builtins
import codeop
import linecache
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from types import ModuleType
from typing import Any

from torchgrade.sandbox import settings
from torchgrade.sandbox.watch import Forbidden, Watch

_notebook = ModuleType("__main__")
_compile = codeop.Compile()  # remembers `from __future__` imports, as IPython does
_lines: dict[str, list[str]] = {}
_stand_ins: dict[str, Any] = {}


class _Shell:
    """What `get_ipython()` gives. It runs the few magics that an answer could depend on."""

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in ("writefile", "file"):
            *options, path = line.split()
            with Path(path).open("a" if options else "w") as file:
                file.write(cell)

    def run_line_magic(self, name: str, line: str) -> None:
        if name == "env" and "=" in line:
            variable, value = line.split("=", 1)
            os.environ[variable.strip()] = value.strip()
        elif name == "run":
            exec(Path(line.split()[-1]).read_bytes(), vars(_notebook))

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None


def start(*, has_shared_memory: bool) -> None:
    sys.modules["__main__"] = _notebook  # so that the student's classes pickle
    sys.path.insert(0, str(Path.cwd()))
    vars(builtins).update(display=print)
    settings.prepare_data_loaders(has_shared_memory)


def restart(setup: str, stand_ins: dict[str, Any]) -> None:
    """Empties the notebook's names, but for the set-up's and the stand-ins."""
    _stand_ins.clear()
    _stand_ins.update(stand_ins)
    vars(_notebook).clear()
    vars(_notebook).update(stand_ins, __name__="__main__", get_ipython=_Shell)
    exec(setup, vars(_notebook))
    settings.seed(0)


def run_statement(source: str, answers: Sequence[str], kept: Sequence[str]) -> list[str]:
    """Returns the answers that are defined by now. The statement cannot replace those `kept`."""
    names, filename = vars(_notebook), f"<statement {len(_lines)}>"
    _lines[filename] = source.splitlines(keepends=True)
    linecache.cache[filename] = (len(source), None, _lines[filename], filename)
    before = {name: names[name] for name in answers if callable(names.get(name))}
    try:
        exec(_compile(source, filename, "exec"), names)
    finally:
        # `accuracy = accuracy(scores, y)` in a scratch cell is not a new answer.
        names.update({name: one for name, one in before.items() if not callable(names.get(name))})
        names.update({name: one for name, one in before.items() if name in kept})
        names.update(_stand_ins)
    return [name for name in answers if name in names]


def run_probe(
    answer: str,
    probe: Callable[..., Any],
    args: Sequence[Any],
    kwargs: dict[str, Any],
    forbidden: Forbidden,
    seed: int | None,
) -> Any:
    if seed is not None:
        settings.seed(seed)
    with Watch(forbidden) if forbidden.words else nullcontext():
        return probe(vars(_notebook)[answer], *args, **kwargs)


def line(filename: str, number: int | None) -> str:
    """The text of one of the student's lines; empty for anyone else's."""
    return "".join(_lines.get(filename, [])[(number or 1) - 1 : number]).strip()
