"""Attempts in `submitted/`: the one that counts, and the earlier ones kept beside it."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal

from torchgrade.course import Course
from torchgrade.errors import UserError
from torchgrade.files import write_whole
from torchgrade.record.submitted import LATE_FLAG, TIMESTAMP
from torchgrade.record.times import course_zone, read_timestamp

RECEIPT = "collected.json"
TIMESTAMP_FORMAT = "%Y-%m-%d %H:%M:%S.%f UTC"  # nbgrader's

Outcome = Literal["new", "replaced", "unchanged", "older"]


@dataclass(frozen=True)
class Receipt:
    """Where an attempt came from. Without a `digest`, the student handed in no notebook."""

    lms: str = ""
    sender: str = ""
    file: str = ""
    digest: str = ""
    time: str = ""
    late: bool = False
    number: int = 0
    modified: str = ""


def digest_of(notebook: bytes) -> str:
    return sha256(notebook).hexdigest()[:16]


def timestamp(time: datetime | None) -> str:
    return time.strftime(TIMESTAMP_FORMAT) if time else ""


def senders(course: Course, lab: str, lms: str) -> dict[str, str]:
    """The student that each of this LMS's senders was filed under."""
    paths = sorted(course.root.glob(f"submitted/*/{lab}/{RECEIPT}"))
    receipts = ((_read_receipt(path), path.parent.parent.name) for path in paths)
    return {receipt.sender: student for receipt, student in receipts if receipt.lms == lms}


def _write_receipt(folder: Path, receipt: Receipt, held: Receipt) -> None:
    """Only what differs from `held`, so that a time that was entered by hand stays."""
    if receipt.time != held.time:
        write_whole(folder / TIMESTAMP, receipt.time.encode())
    if receipt.late and not held.late:
        write_whole(folder / LATE_FLAG, b"The LMS marked this late, without saying by how much.\n")
    if held.late and not receipt.late:
        (folder / LATE_FLAG).unlink(missing_ok=True)
    write_whole(folder / RECEIPT, json.dumps(asdict(receipt), indent=1).encode())


class Attempts:
    """One student's attempts at one lab. Each is a folder, and only ever moves whole."""

    def __init__(self, course: Course, student: str, lab: str) -> None:
        home = course.root / "submitted" / student
        self.current = home / lab
        self.earlier = home / "earlier_attempts" / lab
        self._zone = course_zone(course)

    def offer(self, notebook: Path, receipt: Receipt) -> Outcome:
        """Make `notebook` the attempt that counts, unless a newer one is here already."""
        if not self.current.exists():
            self._file(notebook, receipt, self.current)
            return "new"
        held = self._current_receipt()
        if not receipt.digest:
            return "unchanged"
        if receipt.digest == held.digest:
            self._refresh(held, receipt)
            return "unchanged"
        if held.digest and not self._is_newer(receipt, held):
            self.keep(notebook, receipt)
            return "older"
        self._file(notebook, receipt, self.current, displaced=held.digest or "no_notebook")
        return "replaced"

    def keep(self, notebook: Path, receipt: Receipt) -> None:
        if not (self.earlier / receipt.digest).exists():
            self._file(notebook, receipt, self.earlier / receipt.digest)

    def _file(self, notebook: Path, receipt: Receipt, place: Path, displaced: str = "") -> None:
        """The folder is made beside the staged notebook, so that it arrives whole."""
        folder = notebook.with_suffix(".folder")
        folder.mkdir()
        if receipt.digest:
            notebook.rename(folder / f"{self.current.name}.ipynb")
        _write_receipt(folder, receipt, Receipt())
        if displaced:
            _move(place, self._unused(displaced))
        _move(folder, place)

    def _is_newer(self, receipt: Receipt, held: Receipt) -> bool:
        order = _order(receipt, held)
        return order > 0 if order else not (self.earlier / receipt.digest).exists()

    def _refresh(self, held: Receipt, receipt: Receipt) -> None:
        """The same notebook may come again with a time, or no longer marked late."""
        receipt = replace(receipt, time=receipt.time or held.time)
        if receipt != held and held.lms in ("", receipt.lms) and _order(receipt, held) >= 0:
            _write_receipt(self.current, receipt, held)

    def _current_receipt(self) -> Receipt:
        notebooks = [path for path in self.current.glob("*.ipynb") if not path.is_symlink()]
        if not notebooks:
            return Receipt()
        if (self.current / RECEIPT).exists():
            return _read_receipt(self.current / RECEIPT)
        # nbgrader's exchange, or someone by hand, put this one here.
        time = None
        with suppress(OSError, UserError):  # `grade` notes a garbled time
            time = read_timestamp((self.current / TIMESTAMP).read_bytes(), self._zone)
        return Receipt(digest=digest_of(min(notebooks).read_bytes()), time=timestamp(time))

    def _unused(self, name: str) -> Path:
        while (self.earlier / name).exists():
            name += "_"
        return self.earlier / name


def _order(receipt: Receipt, held: Receipt) -> int:
    """1 if `receipt` is the later, -1 if the earlier, and 0 if nothing tells."""
    clues = [(receipt.time, held.time)]
    if receipt.lms == held.lms == "Canvas":
        clues.append((f"{receipt.number:030}", f"{held.number:030}"))
    if receipt.lms == held.lms == "Moodle":
        clues.append((receipt.modified, held.modified))
    return next((1 if new > old else -1 for new, old in clues if new and old and new != old), 0)


def _read_receipt(path: Path) -> Receipt:
    try:
        return Receipt(**json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise UserError(f"{path} is damaged ({error}). Delete it and collect again.") from error


def _move(folder: Path, destination: Path) -> None:
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder, destination)
