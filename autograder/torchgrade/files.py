"""Writing generated files so that a reader never sees half of one."""

from pathlib import Path


def holds(path: Path, content: bytes) -> bool:
    return path.is_file() and path.read_bytes() == content


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` in one step, unless it holds `content` already."""
    if holds(path, content):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next run reuses the draft that a killed one left.
    draft = path.with_name(f".{path.name}.part")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
