"""Runs a selection of a notebook's statements in a sandbox, and remembers which ones fail."""

from collections import defaultdict
from collections.abc import Iterator

from torchgrade.grader.failures import AnswerError
from torchgrade.limits import Limits
from torchgrade.reading.program import Program, Selection
from torchgrade.sandbox import kernel
from torchgrade.sandbox.client import Sandbox, Stopped
from torchgrade.sandbox.usage import Clock

# So that no notebook holds up the class. Times are multiples of `cpu_seconds`, over all loads.
MOST_FATAL_STATEMENTS = 8
TIME_FOR_SCRATCH_WORK = 6
TIME_FOR_ALL_STATEMENTS = 60

Failure = AnswerError | Stopped


class Loader:
    def __init__(self, program: Program, limits: Limits) -> None:
        self._program, self._limits, self._needed = program, limits, set(program.needed)
        # By selection, because scratch work can bring down a statement that is sound without it.
        self._failures: dict[Selection, dict[int, Failure]] = defaultdict(dict)
        self._spent = 0.0
        self.defined: list[str] = []  # the answers that the last load defined

    def load(self, sandbox: Sandbox, steps: Selection, lets_libraries_replace: bool) -> None:
        """Closes the sandbox if a statement kills it. The next load leaves that one out."""
        failures, program = self._failures[steps], self._program
        self.defined, failed, failed_cells = [], [], set()

        def run(at: int) -> None:
            kept = [] if lets_libraries_replace else program.shadowings.get(at, [])
            if sandbox.is_open and (failure := self._run(sandbox, at, kept)):
                failures[at] = failure
                failed.append(at)
                failed_cells.add(program.steps[at].cell)

        for at in self._runnable(steps):
            # Jupyter leaves a cell at its first error. We go on, but not to replace an answer.
            step = program.steps[at]
            if step.cell not in failed_cells or step.statement.defines not in self.defined:
                run(at)
        # Cells that were run out of order, such as an import typed below its first use.
        for at in list(failed):
            too_early = getattr(failures[at], "kind", "") == "NameError"
            if too_early and program.steps[at].statement.binds.isdisjoint(self.defined):
                run(at)

    def failures(self) -> dict[int, Failure]:
        """By step, leaving out what scratch work did to the answers' own statements."""
        everywhere = (item for found in self._failures.values() for item in found.items())
        scratch = {at: failure for at, failure in everywhere if at not in self._needed}
        return dict(sorted((scratch | self._failures[self._program.needed]).items()))

    def explain(self, error: AnswerError) -> None:
        """Gives a NameError its cause, if the statement that was to define the name failed."""
        for at, earlier in self.failures().items() if error.kind == "NameError" else ():
            names = self._program.steps[at].statement.binds
            if isinstance(earlier, AnswerError) and any(f"'{n}'" in error.text for n in names):
                error.text += f". The code that defines it raised {earlier.kind}: {earlier.text}"
                error.cause = earlier.cause or "The code that was to define this name failed."
                return

    def _runnable(self, steps: Selection) -> Iterator[int]:
        known, fatal = self._failures[self._program.needed] | self._failures[steps], 0
        for at in steps:
            factor = TIME_FOR_ALL_STATEMENTS if at in self._needed else TIME_FOR_SCRATCH_WORK
            if isinstance(known.get(at), Stopped):
                fatal += 1
            elif fatal < MOST_FATAL_STATEMENTS and self._spent < factor * self._limits.cpu_seconds:
                yield at

    def _run(self, sandbox: Sandbox, at: int, kept: list[str]) -> Failure | None:
        clock = Clock(self._limits.cpu_seconds, self._limits.idle_seconds)
        source = self._program.steps[at].statement.source
        try:
            reply = sandbox.call(clock, kernel.run_statement, source, self._program.answers, kept)
        except Stopped as stop:
            return stop
        finally:
            self._spent += clock.cpu + clock.idle
        if isinstance(reply.value, list):
            self.defined = [name for name in reply.value if isinstance(name, str)]
        return AnswerError(*reply.error) if reply.error else None
