"""What a sandbox's processes use. They cannot leave their process group, so it names them all."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil

POLL_SECONDS = 0.1
T = TypeVar("T")


def measure(group: int, reading: Callable[[psutil.Process], T]) -> list[T]:
    readings = []
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):  # it ended meanwhile
            if os.getpgid(pid) == group:
                readings.append(reading(psutil.Process(pid)))
    return readings


def own_memory(process: psutil.Process) -> int:
    """Bytes that are not shared with the template. Slow to read, unlike `rss`."""
    memory = process.memory_full_info()
    return memory.uss


def nameless_file_bytes(process: psutil.Process) -> int:
    files = [path.stat() for path in Path(f"/proc/{process.pid}/fd").glob("*")]
    return sum({file.st_ino: file.st_blocks * 512 for file in files if not file.st_nlink}.values())


@dataclass
class Clock:
    """The time that a piece of work has left. Waiting for a busy core is not counted."""

    cpu_limit: float
    idle_limit: float
    cpu: float = 0
    idle: float = 0
    _last: tuple[float, float] | None = None

    def pause(self) -> None:
        self._last = None

    def overrun(self, group: int) -> str:
        """Takes a reading, and says which limit has been passed, if any."""
        readings = measure(group, lambda one: (sum(one.cpu_times()[:4]), one.status()))
        now, used = time.monotonic(), sum(seconds for seconds, _ in readings)
        if self._last:
            # Capped, so that a machine that slept or stalled does not spend the student's time.
            waited, worked = (
                min(now - self._last[0], 5 * POLL_SECONDS),
                max(used - self._last[1], 0),
            )
            self.cpu += worked
            busy = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
            if not any(status in busy for _, status in readings):
                self.idle += max(waited - worked, 0)
        self._last = now, used
        if self.cpu > self.cpu_limit:
            return "cpu_seconds"
        return "idle_seconds" if self.idle > self.idle_limit else ""
