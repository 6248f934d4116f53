"""What students handed in. Nothing here writes to `submitted/` or follows a link in it."""

import hashlib
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from torchgrade.course import Course
from torchgrade.errors import Unreadable, UserError
from torchgrade.limits import Limits
from torchgrade.reading.notebook import read_file
from torchgrade.record.choosing import choose_notebook
from torchgrade.record.sheet import Sheet
from torchgrade.record.times import course_zone, read_timestamp

TIMESTAMP, SECRET, LATE_FLAG = "timestamp.txt", "submission_secret.txt", "late.txt"
RECEIPT_LIMITS = Limits(notebook_mb=0.001)


@dataclass(frozen=True)
class Submission:
    student: str
    notebook: Path | None  # if None, `notes` says why
    notes: tuple[str, ...]
    receipts: dict[str, bytes]  # the small files beside it, by name
    timestamp: datetime | None
    fingerprint: str  # changes with anything that was handed in, and with the lab's points


def students_who_submitted(course: Course, lab: str) -> list[str]:
    folders = sorted((course.root / "submitted").glob("[!.]*"))
    students = [f.name for f in folders if f.is_symlink() or os.path.lexists(f / lab)]
    for student in students:
        if student != student.encode(errors="replace").decode():
            raise UserError(f"The name of submitted/{student!a} is not UTF-8. Rename that folder.")
    return students


def read_submission(course: Course, sheet: Sheet, student: str, limits: Limits) -> Submission:
    folder = course.root / "submitted" / student / sheet.lab.name
    if folder.parent.is_symlink() or folder.is_symlink():
        cause = "The submission's folder is a symbolic link, and links are not followed."
        return Submission(student, None, (cause,), {}, None, "link")
    receipts = _receipts(folder)
    notebook, notes = choose_notebook(folder, sheet.lab, limits)
    timestamp, zone = None, course_zone(course)
    try:
        timestamp = read_timestamp(receipts.get(TIMESTAMP, b""), zone)
    except UserError as error:
        notes.append(f"The time of submission is unknown. In {TIMESTAMP}, {error}")
        del receipts[TIMESTAMP]
    digest = hashlib.sha256(repr((sheet.points, notes, receipts, timestamp)).encode())
    digest.update(_content(notebook, limits) if notebook else b"")
    return Submission(student, notebook, tuple(notes), receipts, timestamp, digest.hexdigest())


def _receipts(folder: Path) -> dict[str, bytes]:
    receipts = {}
    for name in (TIMESTAMP, SECRET, LATE_FLAG):
        try:
            if os.path.lexists(folder / name):
                receipts[name] = read_file(folder / name, RECEIPT_LIMITS)
        except Unreadable:
            if name != SECRET:
                receipts[name] = b"a link, or an oversized file"
    return receipts


def _content(notebook: Path, limits: Limits) -> bytes:
    try:
        return read_file(notebook, limits)
    except Unreadable:
        return b""
