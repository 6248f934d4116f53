"""Small courses made to order, for testing the engine apart from the real labs."""

import json
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

import pytest

from .classroom import judge, new_room, room  # noqa: F401

SETUP = "import math\nimport numpy as np\nimport torch\nimport torch.nn.functional as F"
GRADER_HEAD = "import pytest\nimport torch\nfrom torchgrade.grader import *\n"


def code_cell(source, tags=(), **nbgrader):
    return {"cell_type": "code", "source": source, "metadata": {"tags": tags, "nbgrader": nbgrader}}


class Toy:
    """A course with one lab, `toy`. An exercise is (body of `def name(x)`, grader): 1 point."""

    def __init__(self, root, exercises, limits=None):
        self.root = root
        self.graders = root / "autograder" / "graders" / "toy"
        cells = [code_cell(SETUP, tags=["setup"])]
        for name, (body, grader) in exercises.items():
            solution = indent(f"### BEGIN SOLUTION\n{body}\n### END SOLUTION", "    ")
            cells.append(code_cell(f"def {name}(x):\n{solution}", grade_id=name, solution=True))
            cells.append(code_cell("pass", grade_id=f"{name}_check", grade=True, points=1))
            self.write(self.graders / f"test_{name}.py", GRADER_HEAD + dedent(grader))
        self.source = self.write("source/toy/toy.ipynb", json.dumps({"cells": cells}))
        self.write("nbgrader_config.py", f"c.Torchgrade.limits = {limits or {}}")
        self.write(".torchgrade/seed", "a fixed seed")

    def write(self, path, text):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    @staticmethod
    def notebook(*sources):
        cells = [code_cell(dedent(source), grade_id=f"c{at}") for at, source in enumerate(sources)]
        return json.dumps({"cells": cells}).encode()

    def run(self, *arguments, launcher=(), **options):
        return run_in(self.root, *arguments, launcher=launcher, **options)


def run_in(folder, *arguments, launcher=(), **options):
    command = [*launcher, Path(sys.executable).with_name("torchgrade"), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    return lambda exercises, limits=None: Toy(tmp_path_factory.mktemp("toy"), exercises, limits)


@pytest.fixture(scope="session")
def run_torchgrade():
    return run_in
