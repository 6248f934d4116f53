"""A hatchling build hook that puts the labs and their graders in the wheel, for `torchgrade init`.

They go inside the torchgrade package, which the sandbox may not read. An editable install gets no
copy: it reads the checkout.
"""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("nbgrader_config.py", "source/**/*", "autograder/graders/**/*")


class BundleLabs(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        for path in (path for pattern in BUNDLED for path in Path(self.root).glob(pattern)):
            name = path.relative_to(self.root)
            is_litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
            if path.is_file() and not is_litter:
                build_data["force_include"][str(path)] = f"torchgrade/bundled/{name.as_posix()}"
