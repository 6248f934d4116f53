"""One notebook's sandbox, forked again whenever it has died or must hold something else."""

from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from torchgrade.errors import Fault
from torchgrade.grader.failures import AnswerError
from torchgrade.limits import Limits
from torchgrade.reading.program import Program, Selection
from torchgrade.sandbox import kernel, settings
from torchgrade.sandbox.client import Reply, Sandbox, Stopped
from torchgrade.sandbox.usage import Clock

MOST_FATAL_STATEMENTS = 8  # so that a notebook of endless loops cannot hold up the class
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
        self.fatal: dict[int, Stopped] = {}  # the steps that killed a sandbox
        self.errors: dict[int, AnswerError] = {}
        self.hit_limit = False
        self._sandbox: Sandbox | None = None
        self._version = Version(())
        self._defined: list[str] = []

    def sandbox(self, version: Version) -> Sandbox:
        """A live sandbox in which `version` has been run."""
        while not (self._sandbox and self._sandbox.is_open and self._version == version):
            self._sandbox = self._reused(version) or self._forked(version)
            self._version, self._defined = version, []
            self._load(self._sandbox, version.steps)
        return self._sandbox

    def defines(self, answer: str, version: Version) -> bool:
        self.sandbox(version)
        return answer in self._defined

    def explain(self, error: AnswerError) -> None:
        """Gives a NameError its cause, if the statement that was to define the name failed."""
        for at, earlier in self.errors.items() if error.kind == "NameError" else ():
            if any(f"'{name}'" in error.text for name in self.program.steps[at].statement.binds):
                error.text += f". The code that defines it raised {earlier.kind}: {earlier.text}"
                error.cause = earlier.cause or "The code that was to define this name failed."
                return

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

    def _load(self, sandbox: Sandbox, steps: Selection) -> None:
        failed: list[int] = []
        for at in self._runnable(steps):
            if not self._is_unreached_override(at, failed) and not self._run(sandbox, at):
                failed.append(at)
        # Cells that were run out of order, such as an import typed below its first use.
        for at in failed:
            too_early = at in self.errors and self.errors[at].kind == "NameError"
            if too_early and not self.program.steps[at].statement.binds & set(self._defined):
                self._run(sandbox, at)

    def _runnable(self, steps: Selection) -> list[int]:
        fatal = [at for at in steps if at in self.fatal]
        end = steps.index(fatal[-1]) if len(fatal) >= MOST_FATAL_STATEMENTS else len(steps)
        return [at for at in steps[:end] if at not in self.fatal]

    def _is_unreached_override(self, at: int, failed: list[int]) -> bool:
        """Jupyter leaves a cell at its first error. We go on, but not to replace an answer."""
        step = self.program.steps[at]
        cell_failed = any(self.program.steps[earlier].cell == step.cell for earlier in failed)
        return cell_failed and step.statement.defines in self._defined

    def _run(self, sandbox: Sandbox, at: int) -> bool:
        if not sandbox.is_open:
            return False
        clock = Clock(self.limits.cpu_seconds, self.limits.idle_seconds)
        source = self.program.steps[at].statement.source
        kept = [] if self._version.lets_libraries_replace else self.program.shadowings.get(at, [])
        try:
            reply = sandbox.call(clock, kernel.run_statement, source, self.program.answers, kept)
        except Stopped as stop:
            self.fatal[at] = stop
            self.hit_limit |= stop.hit_limit
            return False
        if reply.error:
            self.errors[at] = AnswerError(*reply.error)
        elif isinstance(reply.value, list):
            self._defined = [name for name in reply.value if isinstance(name, str)]
        return not reply.error
