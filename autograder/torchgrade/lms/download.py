"""The files of a download, whether it is a zip, a folder or one notebook. Nothing is written."""

import io
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from torchgrade.errors import UserError
from torchgrade.limits import MEGABYTE

MOST_FILES = 100_000
# Notebooks shrink about tenfold. The allowance is for the odd one that is full of repeated output.
MOST_GROWTH = 50
GROWTH_ALLOWANCE = 512 * MEGABYTE

# Browsers and mail programs add `.txt` or `.json` to a kind of file that they do not know.
NOTEBOOK_SUFFIX = re.compile(r"\.ipynb([-\s(\d)]*\.(txt|json))?$", re.IGNORECASE)
CLUTTER = re.compile(r"(^|/)(__MACOSX/|\.ipynb_checkpoints/|\.git/|\._|\.DS_Store$|Thumbs\.db$)")
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


@dataclass(frozen=True)
class File:
    path: str  # with forward slashes, from the top of the download
    size: int
    modified: str  # in ISO order, so that it sorts
    read: Callable[[], bytes]
    regular: bool = True

    @property
    def is_notebook(self) -> bool:
        return bool(NOTEBOOK_SUFFIX.search(self.path))

    @property
    def is_zip(self) -> bool:
        return self.path.lower().endswith(".zip")

    @property
    def is_clutter(self) -> bool:
        return bool(CLUTTER.search(self.path))


@contextmanager
def open_download(source: Path) -> Iterator[list[File]]:
    if not source.exists():
        raise UserError(f"{source} does not exist.")
    if source.is_dir():
        yield _folder_files(source)
    elif NOTEBOOK_SUFFIX.search(source.name):
        yield [_disk_file(source.resolve(), source.name)]
    else:
        with _open_zip(source, str(source)) as archive:
            yield _zip_files(archive, str(source), source.stat().st_size)


def files_inside(file: File) -> list[File]:
    """The files of a zip that a student handed in."""
    archive = _open_zip(io.BytesIO(file.read()), "It")
    return _zip_files(archive, "It", file.size, prefix=f"{file.path}/")


def _folder_files(folder: Path) -> list[File]:
    files = []
    for path in folder.rglob("*"):
        if path.is_symlink() or not path.is_dir():
            files.append(_disk_file(path, path.relative_to(folder).as_posix()))
            _refuse_too_many(len(files), str(folder))
    return sorted(files, key=lambda file: file.path)


def _disk_file(path: Path, name: str) -> File:
    status = path.lstat()
    modified = datetime.fromtimestamp(status.st_mtime, UTC).strftime("%Y-%m-%d %H:%M:%S")
    return File(
        _tidy(name), status.st_size, modified, path.read_bytes, stat.S_ISREG(status.st_mode)
    )


def _open_zip(source: Path | io.BytesIO, label: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(source)
    except DAMAGE as error:
        raise UserError(f"{label} is not a zip, or was cut short: {error}.") from error


def _zip_files(archive: zipfile.ZipFile, label: str, size: int, prefix: str = "") -> list[File]:
    entries = archive.infolist()
    _refuse_too_many(len(entries), label)
    for entry in entries:
        _refuse_unsafe(entry, label)
    expanded = sum(entry.file_size for entry in entries)
    if expanded > GROWTH_ALLOWANCE + MOST_GROWTH * size:
        raise UserError(
            f"{label} would expand from {size / MEGABYTE:,.1f} MB to {expanded // MEGABYTE:,} MB, "
            "far more than notebooks do."
        )
    files = [
        File(
            path=prefix + _tidy(entry.filename),
            size=entry.file_size,
            modified="{}-{:02}-{:02} {:02}:{:02}:{:02}".format(*entry.date_time),
            read=partial(_read_entry, archive, entry, label),
            regular=not stat.S_ISLNK(entry.external_attr >> 16),
        )
        for entry in entries
        if not entry.filename.endswith(("/", "\\"))
    ]
    return sorted(files, key=lambda file: file.path)


def _refuse_too_many(count: int, label: str) -> None:
    if count > MOST_FILES:
        raise UserError(f"{label} holds more than {MOST_FILES:,} files.")


def _refuse_unsafe(entry: zipfile.ZipInfo, label: str) -> None:
    name = _tidy(entry.filename)
    if re.match(r"/.|[A-Za-z]:/", name) or ".." in name.split("/"):
        raise UserError(f"{label} holds {entry.filename!r}, which points outside the archive.")
    if entry.flag_bits & 1:
        raise UserError(f"{label} has a password. Unpack it yourself and collect the folder.")
    # `zipfile` cannot bound how far one read expands under the other methods.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UserError(
            f"{label} is compressed in an unusual way. Unpack it and collect the folder."
        )


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, label: str) -> bytes:
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)  # bounded, even if the stated size is a lie
    except DAMAGE as error:
        raise UserError(f"{label} is damaged at {entry.filename!r}: {error}.") from error


def _tidy(name: str) -> str:
    """Windows zips hold backslashes, and macOS stores accents as separate characters."""
    name = name.encode(errors="replace").decode().replace("\\", "/").removeprefix("./")
    return unicodedata.normalize("NFC", name)
