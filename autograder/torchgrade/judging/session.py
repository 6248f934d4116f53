"""One notebook's sandbox, forked again whenever it has died or must hold something else."""

from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from torchgrade.errors import Fault
from torchgrade.judging.loading import Loader
from torchgrade.limits import Limits
from torchgrade.reading.program import Program, Selection
from torchgrade.sandbox import kernel, settings
from torchgrade.sandbox.client import Reply, Sandbox, Stopped
from torchgrade.sandbox.usage import Clock

START_UP_SECONDS = 120


@dataclass(frozen=True)
class Version:
    """One way to run the notebook."""

    steps: Selection
    stand_ins: tuple[tuple[str, Any], ...] = ()
    gpu: str = ""
    lets_libraries_replace: bool = False  # an answer, as Jupyter does


class Session:
    def __init__(self, program: Program, warden: Connection, limits: Limits) -> None:
        self.program, self.limits, self._warden = program, limits, warden
        self.loader = Loader(program, limits)
        self._hit_limit = False
        self._sandbox: Sandbox | None = None
        self._version = Version(())
        self._stood_in: set[str] = set()  # in this sandbox, at any time

    @property
    def hit_limit(self) -> bool:
        return self._hit_limit or bool(self._sandbox and self._sandbox.hit_limit)

    def sandbox(self, version: Version) -> Sandbox:
        """A live sandbox in which `version` has been run."""
        while not (self._sandbox and self._sandbox.is_open and self._version == version):
            self._sandbox = self._reused(version) or self._forked(version)
            self._version = version
            self._stood_in |= {name for name, _ in version.stand_ins}
            self.loader.load(self._sandbox, version.steps, version.lets_libraries_replace)
        return self._sandbox

    def defines(self, answer: str, version: Version) -> bool:
        if answer in self._stood_in:  # other code could have kept the stand-in for it
            self.close()
        self.sandbox(version)
        return answer in self.loader.defined

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def _reused(self, version: Version) -> Sandbox | None:
        """To change only the stand-ins, running the same statements again is enough."""
        is_alike = replace(self._version, stand_ins=version.stand_ins) == version
        if self._sandbox and self._sandbox.is_open and is_alike:
            clock = Clock(self.limits.cpu_seconds, self.limits.idle_seconds)
            with suppress(Stopped):
                if not self._restart(self._sandbox, version, clock).error:
                    return self._sandbox
        return None

    def _forked(self, version: Version) -> Sandbox:
        """No student code has run in it yet, so a failure here is ours."""
        self.close()
        self._hit_limit, self._stood_in = self.hit_limit, set()
        self._sandbox = sandbox = Sandbox(self._warden, self.limits, version.gpu)
        clock = Clock(START_UP_SECONDS, START_UP_SECONDS)
        try:
            error = self._restart(sandbox, version, clock).error
            if version.gpu and not error:
                error = sandbox.call(clock, settings.start_gpu, self.limits.gpu_memory_mb).error
        except Stopped as stop:
            raise Fault(f"The sandbox did not start: it {stop.what}.") from stop
        if error:
            raise Fault(f"The sandbox did not start: {error[0]}: {error[1]}")
        return sandbox

    def _restart(self, sandbox: Sandbox, version: Version, clock: Clock) -> Reply:
        return sandbox.call(clock, kernel.restart, self.program.setup, dict(version.stand_ins))
