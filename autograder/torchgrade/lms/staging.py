"""Unpack a download's notebooks into a scratch folder, and rank each student's attempts."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from torchgrade.errors import UserError
from torchgrade.lab import Lab
from torchgrade.limits import MEGABYTE, Limits
from torchgrade.lms.attempts import Receipt, digest_of, timestamp
from torchgrade.lms.download import GROWTH_ALLOWANCE, MOST_GROWTH, File, files_inside
from torchgrade.lms.handin import HandIn
from torchgrade.lms.layouts import PLAIN
from torchgrade.record.choosing import answers_in


@dataclass(frozen=True)
class Staged:
    notebook: Path  # which exists only if the receipt has a digest
    receipt: Receipt
    resembles_lab: bool


def resembles(notebook: bytes, lab: Lab) -> bool:
    """A quick look that works on a damaged file too. Grading has the last word."""
    return 2 * sum(one.id.encode() in notebook for one in lab.exercises) > len(lab.exercises)


@dataclass
class Stage:
    scratch: Path
    lab: Lab
    lms: str
    limits: Limits
    left_out: list[tuple[str, str]] = field(default_factory=list)  # (path, why)
    # Shared by the students' own zips, so that many small bombs do no better than one.
    allowance: int = GROWTH_ALLOWANCE

    def unpack(self, hand_ins: list[HandIn]) -> dict[str, list[Staged]]:
        """Each sender's attempts, the one that should count first."""
        staged = defaultdict(list)
        for hand_in in hand_ins:
            for attempt in self._attempts(hand_in):
                staged[hand_in.sender].append(attempt)
        for hand_in in hand_ins:
            # Someone who sent the LMS only a PDF did hand in, and must not be shown as missing.
            if self.lms != PLAIN and hand_in.sender not in staged:
                staged[hand_in.sender].append(self._stage(hand_in, None))
        for attempts in staged.values():
            if len(attempts) > 1:
                attempts.sort(key=self._rank, reverse=True)
        return dict(staged)

    def _rank(self, attempt: Staged) -> tuple[str | int, ...]:
        """The newest wins. Within one hand-in: this lab, most answered, under its own name."""
        receipt = attempt.receipt
        return (
            receipt.time,
            attempt.resembles_lab,
            receipt.number,
            answers_in(attempt.notebook, self.lab, self.limits),
            receipt.file.endswith(f"{self.lab.name}.ipynb"),
            receipt.modified,
        )

    def _attempts(self, hand_in: HandIn, nested: bool = False) -> list[Staged]:
        file = hand_in.file
        if not (file.is_notebook or file.is_zip and not nested) or file.is_clutter:
            return self._leave(file, "not a notebook")
        if not file.regular:
            return self._leave(file, "a link, which is never followed")
        if file.size > (largest := self.limits.notebook_mb) * MEGABYTE:
            return self._leave(file, f"larger than {largest:g} MB (the limit notebook_mb)")
        return self._unzip(hand_in) if file.is_zip else [self._stage(hand_in, file.read())]

    def _unzip(self, hand_in: HandIn) -> list[Staged]:
        """One student's bad zip costs only that student."""
        try:
            files = files_inside(hand_in.file)
            expanded = sum(file.size for file in files if file.is_notebook)
            excess = max(expanded - MOST_GROWTH * hand_in.file.size, 0)
            if excess > self.allowance:
                raise UserError("It would expand far more than notebooks do.")
            if not files:
                raise UserError("It is empty.")
            self.allowance -= excess
            inner = [replace(hand_in, file=file) for file in files]
            return [attempt for one in inner for attempt in self._attempts(one, nested=True)]
        except UserError as error:
            return self._leave(hand_in.file, f"a zip that was not unpacked. {error}".rstrip("."))

    def _leave(self, file: File, why: str) -> list[Staged]:
        self.left_out.append((file.path, why))
        return []

    def _stage(self, hand_in: HandIn, notebook: bytes | None) -> Staged:
        receipt = Receipt(
            lms=self.lms,
            sender=hand_in.sender,
            file=hand_in.file.path,
            digest="" if notebook is None else digest_of(notebook),
            time=timestamp(hand_in.time),
            late=hand_in.late,
            number=hand_in.number,
            modified=hand_in.file.modified,
        )
        staged = Staged(self.scratch / uuid4().hex, receipt, resembles(notebook or b"", self.lab))
        if notebook is not None:
            staged.notebook.write_bytes(notebook)
        return staged
