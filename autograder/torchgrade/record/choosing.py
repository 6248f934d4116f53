"""Which file in a student's folder is the notebook to grade."""

import os
import re
from pathlib import Path

from torchgrade.errors import Unreadable
from torchgrade.lab import Lab
from torchgrade.limits import Limits
from torchgrade.reading.notebook import read_cells, read_file

MOST_CANDIDATES = 20
DEEPEST_FOLDER = 4


def choose_notebook(folder: Path, lab: Lab, limits: Limits) -> tuple[Path | None, list[str]]:
    """The notebook, if there is one, and notes on anything unusual about the choice."""
    expected = folder / f"{lab.name}.ipynb"
    found = sorted(_notebooks(folder), key=lambda path: (path != expected, path))[:MOST_CANDIDATES]
    if not found:
        return None, ["The submission holds no notebook (.ipynb file)."]
    if len(found) == 1:
        renamed = f"The notebook is called `{found[0].relative_to(folder)}`, not `{expected.name}`."
        return found[0], [] if found[0] == expected else [renamed]
    # Jupyter's "-Copy1" and a browser's "(1)" often hold the work, beside an untouched original.
    best = max(found, key=lambda path: answers_in(path, lab, limits))
    names = ", ".join(f"`{path.relative_to(folder)}`" for path in found)
    return best, [f"Of the notebooks {names}, `{best.relative_to(folder)}` was graded."]


def _notebooks(folder: Path) -> list[Path]:
    found = []
    for parent, subfolders, files in os.walk(folder):
        subfolders[:] = [name for name in subfolders if not name.startswith((".", "__MACOSX"))]
        if len(Path(parent).relative_to(folder).parts) >= DEEPEST_FOLDER:
            subfolders.clear()
        named = [name for name in files if ".ipynb" in name.lower() and not name.startswith(".")]
        found += [Path(parent, name) for name in named]
    return found


def answers_in(path: Path, lab: Lab, limits: Limits) -> int:
    try:
        cells = read_cells(read_file(path, limits), limits)
    except Unreadable:
        return -1
    code = "\n".join(cell.source for cell in cells if "NotImplementedError" not in cell.source)
    defined = set(re.findall(r"^(?:def |class )?(\w+) *[(:=]", code, re.MULTILINE))
    return sum(exercise.id in defined for exercise in lab.exercises)
