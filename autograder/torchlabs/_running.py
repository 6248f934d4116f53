"""Try a learner's answer against its promises, and leave the notebook's state as it was."""

import io
import linecache
import random
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from typing import Any, Literal

from torchlabs import _notebook
from torchlabs._promises import Broken, Facts, Promise
from torchlabs._values import shorten

State = Literal["kept", "broken", "waiting"]


@dataclass(frozen=True)
class Outcome:
    promise: Promise
    state: State
    seen: str = ""
    facts: Facts = ()


@dataclass(frozen=True)
class Verdict:
    exercise: str
    outcomes: tuple[Outcome, ...]

    @property
    def kept(self) -> int:
        return sum(outcome.state == "kept" for outcome in self.outcomes)

    @property
    def state(self) -> State:
        states = {outcome.state for outcome in self.outcomes}
        return "broken" if "broken" in states else "waiting" if "waiting" in states else "kept"


def try_exercise(exercise: str, promises: list[Promise], namespace: dict[str, Any]) -> Verdict:
    if exercise not in namespace:
        seen = f"`{exercise}` is not defined yet. Run the cell that defines it, then this one."
        return Verdict(exercise, tuple(Outcome(one, "waiting", seen) for one in promises))
    return Verdict(exercise, tuple(_try_promise(one, namespace) for one in promises))


def unfinished_stub(error: BaseException) -> str | None:
    """The function whose stub raised `error`, if one did. Torch's own errors carry a message."""
    if not isinstance(error, NotImplementedError) or error.args:
        return None
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return frames[-1].f_code.co_qualname.replace(".<locals>", "")


def _try_promise(promise: Promise, namespace: dict[str, Any]) -> Outcome:
    # Validate counts a mere warning on stderr as a failure.
    stderr = io.StringIO() if _notebook.is_validating() else sys.stderr
    try:
        with _own_random_state(), _notebook.no_drawing(), redirect_stderr(stderr):
            promise.test(namespace[promise.exercise])
    except Broken as broken:
        return Outcome(promise, "broken", shorten(str(broken)), broken.facts)
    except (Exception, SystemExit) as error:
        if stub := unfinished_stub(error):
            seen = f"`{stub}` is not written yet. Replace its `raise NotImplementedError()` "
            return Outcome(promise, "waiting", seen + "with your code, and run its cell again.")
        return _crash(promise, error, namespace)
    return Outcome(promise, "kept")


def _crash(promise: Promise, error: BaseException, namespace: dict[str, Any]) -> Outcome:
    facts = [("error", shorten(f"{type(error).__name__}: {error}"))]
    own_lines = [
        (f"line {line}", linecache.getline(frame.f_code.co_filename, line).strip())
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals is namespace and frame.f_code is not promise.test.__code__
    ]
    if own_lines:
        seen = "Your code raised an error."
    elif "NoneType" in str(error):
        seen = "The check was handed `None`. Is a `return` missing?"
    else:
        seen = "The check could not use your code, or what it returned."
    return Outcome(promise, "broken", seen, (*own_lines[-1:], *facts))


@contextmanager
def _own_random_state() -> Iterator[None]:
    """Give each promise the same random numbers, and take none from the learner's generators."""
    import numpy as np
    import torch

    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng(gpus), torch.enable_grad():
            torch.default_generator.manual_seed(0)
            np.random.seed(0)
            random.seed(0)
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
