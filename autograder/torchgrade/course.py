"""A course folder: where its parts are, its settings and its secret seed."""

import os
import secrets
import tempfile
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from torchgrade.errors import UserError
from torchgrade.lab import Lab, read_lab
from torchgrade.limits import Limits

if TYPE_CHECKING:
    from traitlets.config import Config

CONFIG_FILE = "nbgrader_config.py"


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def find(cls, start: Path | None = None) -> "Course":
        """The course that holds `start`, by default the working directory."""
        start = (start or Path.cwd()).resolve()
        for folder in (start, *start.parents):
            if (folder / CONFIG_FILE).is_file() and (folder / "source").is_dir():
                return cls(folder)
        raise UserError(
            f"{start} is not in a course: no folder here or above has {CONFIG_FILE} and source/. "
            "Change to your course, or start one with `torchgrade init DIR`."
        )

    @property
    def graders(self) -> Path:
        return self.root / "autograder" / "graders"

    @property
    def state(self) -> Path:
        """The private folder for the seed and stored results, made on first use."""
        folder = self.root / ".torchgrade"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    def notebook(self, step: str, lab: str) -> Path:
        """A lab's notebook in `source`, `release` or `solutions`."""
        return self.root / step / lab / f"{lab}.ipynb"

    def lab_names(self) -> list[str]:
        folders = (self.root / "source").iterdir()
        return sorted(f.name for f in folders if self.notebook("source", f.name).is_file())

    def lab(self, name: str) -> Lab:
        name = Path(name).name  # shells complete a lab to `source/03_softmax/`
        if name not in self.lab_names():
            raise UserError(f"No lab is called {name!r}. The labs: {', '.join(self.lab_names())}.")
        return read_lab(self.notebook("source", name))

    @cached_property
    def config(self) -> "Config":
        """`nbgrader_config.py`, read without importing nbgrader."""
        from traitlets.config.loader import PyFileConfigLoader

        try:
            return PyFileConfigLoader(CONFIG_FILE, str(self.root)).load_config()
        except Exception as error:
            raise UserError(f"{CONFIG_FILE} failed: {type(error).__name__}: {error}") from error

    def limits(self, lab: str) -> Limits:
        settings = self.config.Torchgrade
        chosen = {**settings.get("limits", {}), **settings.get("lab_limits", {}).get(lab, {})}
        known = [field.name for field in fields(Limits)]
        for name, value in chosen.items():
            if name not in known:
                raise UserError(f"{CONFIG_FILE}: no limit is called {name!r}. Use one of {known}.")
            if not isinstance(value, int | float) or not value > 0:
                raise UserError(f"{CONFIG_FILE}: {name} must be a number above 0, not {value!r}.")
        return Limits(**chosen)

    def seed(self) -> str:
        """The secret that hidden inputs are drawn from, made on first use."""
        path = self.state / "seed"
        if not path.exists():
            # A link appears whole or not at all, so two first runs agree on one seed.
            with tempfile.NamedTemporaryFile("w", dir=self.state) as draft:
                print(secrets.token_hex(16), file=draft, flush=True)
                os.fsync(draft.fileno())
                try:
                    os.link(draft.name, path)
                except FileExistsError:
                    return self.seed()
        if not (seed := path.read_text().strip()):
            raise UserError(f"{path} is empty. Restore it, or delete it to draw a new seed.")
        return seed
