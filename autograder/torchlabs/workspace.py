"""JupyterLab on a learner's own copies of the labs: `python -m torchlabs.workspace`."""

import os
import sys
import sysconfig
from collections.abc import Sequence
from pathlib import Path


def copy_new_files(release: Path, work: Path) -> list[Path]:
    """Copy what `work` lacks, and return the copies. A file that is there is never touched."""
    copies = []
    for original in sorted(release.rglob("*")):
        name = original.relative_to(release)
        is_litter = any(part.startswith((".", "__pycache__")) for part in name.parts)
        if is_litter or not original.is_file() or os.path.lexists(work / name):
            continue
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        with (work / name).open("xb") as copy:
            copy.write(original.read_bytes())
        copies.append(work / name)
    return copies


def open_labs(folder: Path, jupyter_options: Sequence[str] = ()) -> None:
    """Serve `folder/work` until the server is stopped, after filling it from `folder/release`."""
    from jupyterlab.labapp import LabApp

    work = folder.resolve() / "work"
    work.mkdir(exist_ok=True)
    for copy in copy_new_files(folder / "release", work):
        print(f"New working copy: {copy}", flush=True)
    os.chdir(work)
    # The environment may not be activated, and `!pip` in a cell must still mean its pip.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    # The root is stated because a user's Jupyter configuration may name another.
    LabApp.launch_instance([f"--ServerApp.root_dir={work}", "--allow-root", *jupyter_options])


if __name__ == "__main__":
    open_labs(Path.cwd(), sys.argv[1:])
