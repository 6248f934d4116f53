"""Files that name students or hold the seed. Unless told where, they go where git ignores them."""

from pathlib import Path

from torchgrade.files import write_whole


def destination(default: Path, output: Path | None) -> Path:
    if output is None:
        return default
    return output / default.name if output.is_dir() else output


def save(content: bytes, default: Path, output: Path | None) -> Path:
    path = destination(default, output)
    if output is None:
        write_whole(path.with_name(".gitignore"), b"*\n")
        write_whole(path, content)
    else:
        path.write_bytes(content)  # it may be a pipe or a link, which must not be replaced
    return path
