"""Marks one notebook, exercise by exercise, giving each answer its fairest reading."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from typing import Any

from torchgrade.errors import Fault
from torchgrade.judging import scoring
from torchgrade.judging.check import Check, Trial
from torchgrade.judging.job import Job, Task
from torchgrade.judging.readings import readings
from torchgrade.judging.session import Session, Version
from torchgrade.judging.suite import Suite, run_check
from torchgrade.lab import Exercise
from torchgrade.reading import remarks
from torchgrade.reading.notebook import Cell
from torchgrade.reading.program import Program
from torchgrade.results import CheckResult, ExerciseResult, Result
from torchgrade.sandbox.client import Stopped

# Each limit hit takes seconds, so an exercise gets only so many.
MOST_STOPPED_CHECKS = 2  # in one reading
MOST_STOPPED_READINGS = 2
LONGEST_CODE_SHOWN = 8000
# Code that may change the process in ways that `settings.restore` cannot undo.
LASTING_CHANGE = (
    r"setattr|__enter__|[Tt]hread|register_module|sys\.|\bglobal\b"
    r"|\b(torch|nn|F|np|math|builtins|DataLoader)(\.\w+){1,8}\s*=[^=]"
)


@dataclass(frozen=True)
class Bench:
    """What a judge works with."""

    job: Job
    suite: Suite
    warden: Connection
    gpu: str
    everything_on_gpu: bool


class Marking:
    def __init__(self, bench: Bench, task: Task, cells: Sequence[Cell]) -> None:
        self._bench, self._task, self._cells = bench, task, cells
        self._program = Program(bench.job.lab, cells)
        self._session = Session(self._program, bench.warden, bench.job.limits)
        self._exercises = {one.id: one for one in bench.job.lab.exercises if self._is_asked(one.id)}
        self._marked: dict[str, ExerciseResult] = {}
        self._notes = list(remarks.repairs(self._program, cells))

    def result(self) -> Result:
        with closing(self._session):
            for name in self._exercises:
                self._mark(name, waiting=())
        for at, stop in self._session.loader.failures().items():
            if isinstance(stop, Stopped):
                cell = self._program.steps[at].cell
                self._notes.append(f"Code in cell {cell} {stop.what}. Grading went on without it.")
        return Result(
            "graded",
            self._bench.job.lab.max_score,
            tuple(self._marked[name] for name in self._exercises),
            tuple(dict.fromkeys(self._notes)),
            is_settled=not self._session.hit_limit,
        )

    def _is_asked(self, name: str) -> bool:
        task = self._task
        if task.varied and any(check.is_heavy for check in self._bench.suite.checks[name]):
            return task.varied in (name, *self._program.calls(name))
        return not task.only or name in task.only

    def _mark(self, name: str, waiting: tuple[str, ...]) -> None:
        """Marks first the answers that this one calls, to know which need a stand-in."""
        if name in self._marked or name in waiting or name not in self._exercises:
            return
        for called in self._program.calls(name):
            self._mark(called, (*waiting, name))
        self._marked[name] = replace(self._best(self._exercises[name]), code=self._code(name))

    def _best(self, exercise: Exercise) -> ExerciseResult:
        if not self._program.mentions(exercise.id):
            return self._unanswered(exercise)
        bench, name = self._bench, exercise.id
        wrong = [one.id for one in self._marked.values() if one.score < one.max_score]
        gpu = bench.gpu if any(map(self._wants_gpu, bench.suite.checks[name])) else ""
        versions = readings(self._program, name, bench.suite.stand_ins, wrong, gpu)
        attempts: list[tuple[ExerciseResult, str]] = []
        for version, note in versions.items():
            attempts.append((self._attempt(exercise, version), note))
            stopped = sum(any(check.hit_limit for check in one.checks) for one, _ in attempts)
            if attempts[-1][0].score == exercise.points or stopped == MOST_STOPPED_READINGS:
                break
        best, note = max(attempts, key=lambda pair: (pair[0].score, not pair[0].missing))
        self._notes += [note] if note else []
        return best

    def _wants_gpu(self, check: Check) -> bool:
        return (check.is_heavy or self._bench.everything_on_gpu) and not check.stays_on_cpu

    def _attempt(self, exercise: Exercise, version: Version) -> ExerciseResult:
        checks = self._bench.suite.checks[exercise.id]
        outcomes: list[CheckResult] = []
        shared: dict[Any, Any] = {}
        for check in checks:
            on_device = version if self._wants_gpu(check) else replace(version, gpu="")
            if len(hits := [one for one in outcomes if one.hit_limit]) >= MOST_STOPPED_CHECKS:
                outcomes.append(replace(hits[-1], name=check.name, title=check.title))
            elif self._session.defines(exercise.id, on_device):
                outcomes.append(self._run(check, Trial(check, self._session, on_device, shared)))
            else:
                return self._unanswered(exercise)
            if self._task.stop_at_first_failure and not outcomes[-1].passed:
                break
        if self._program.refers_to(LASTING_CHANGE, exercise.id):
            self._session.close()
        return scoring.score(exercise, checks, outcomes)

    def _run(self, check: Check, trial: Trial) -> CheckResult:
        raised = run_check(check, trial.answer)
        outcome = scoring.outcome(check, trial.failure or raised)
        if raised and outcome.needs_review:
            is_reference = self._task.notebook == self._bench.job.lab.notebook()
            if isinstance(raised, Fault) or not trial.has_reply or is_reference:
                raise Fault(check.describe_crash(raised)) from raised
        return outcome

    def _unanswered(self, exercise: Exercise) -> ExerciseResult:
        why = remarks.why_missing(exercise.id, self._cells)
        failures = self._session.loader.failures()
        for failure in map(failures.get, self._program.definitions(exercise.id)):
            if isinstance(failure, Stopped):
                why = f"The code that defines `{exercise.id}` {failure.what}. {failure.cause}"
            elif failure:
                why = f"`{exercise.id}` was never defined. {failure}"
        return ExerciseResult(exercise.id, 0, exercise.points, missing=scoring.one_line(why))

    def _code(self, name: str) -> str:
        cell = self._program.cell_of(name)
        return self._cells[cell - 1].source[:LONGEST_CODE_SHOWN] if cell else ""
