"""The `lab` object that a notebook's set-up cell makes."""

import sys
from types import TracebackType
from typing import Any

from torchlabs import _notebook
from torchlabs._cards import Card, check_card, progress_card, stub_card
from torchlabs._promises import Promise, promises_of
from torchlabs._rendering import as_html, as_text
from torchlabs._running import try_exercise, unfinished_stub


class Lab:
    """A lab's public checks, run on what the calling notebook defines."""

    def __init__(self, name: str) -> None:
        self.name = name
        if shell := _notebook.shell():
            shell.set_custom_exc((NotImplementedError,), _explain_stub)

    def check(self, exercise: str) -> None:
        """Show a tick or a cross for each of the exercise's public promises."""
        namespace = sys._getframe(1).f_globals
        exercises = self._exercises(namespace)
        if exercise not in exercises:
            known = ", ".join(exercises)
            raise LookupError(f"{self.name} has no checks for {exercise!r}. It checks: {known}.")
        card = check_card(try_exercise(exercise, exercises[exercise], namespace))
        if card.state != "kept" and _notebook.is_validating():
            print(as_text(card), file=sys.stderr)  # which nbgrader reports as a failed cell
        else:
            _show(card)

    def progress(self) -> None:
        """Run every exercise's public checks, and show a line for each."""
        namespace = sys._getframe(1).f_globals
        verdicts = [try_exercise(*one, namespace) for one in self._exercises(namespace).items()]
        _show(progress_card(self.name, verdicts))

    def _exercises(self, namespace: dict[str, Any]) -> dict[str, list[Promise]]:
        if exercises := promises_of(self.name, namespace.get("__name__", "__main__")):
            return exercises
        raise LookupError(
            f"No public checks were found for {self.name!r}. Run the cells above this one, and "
            f"if the lab came with a file lab{self.name}.py, keep it beside the notebook."
        )


def _show(card: Card) -> None:
    _notebook.show(as_text(card), as_html(card))


def _explain_stub(
    shell: Any, kind: type, error: Exception, trace: TracebackType, tb_offset: int | None = None
) -> None:
    """Stop a cell that calls an unfinished answer with a note in place of a traceback."""
    if stub := unfinished_stub(error):
        _show(stub_card(stub))
    else:
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
