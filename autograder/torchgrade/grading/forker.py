"""The template process itself: it warms up, then forks wardens and judges until it is let go."""

import gc
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import NoReturn

from torchgrade.errors import UserError


def main() -> NoReturn:
    control = Connection(int(sys.argv.pop()))
    judges: list[int] = []
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with tempfile.TemporaryDirectory(prefix="torchgrade-") as home:
        os.environ.update(HOME=home, TMPDIR=home)
        tempfile.tempdir = home
        try:
            _serve(control, judges)
        except (EOFError, ConnectionError, SystemExit):
            pass  # the command has finished, or was killed
        finally:
            _end(judges)
    os._exit(0)  # unloading torch takes a second, and achieves nothing


def _serve(control: Connection, judges: list[int]) -> None:
    course, setup, limits = control.recv()
    gc.disable()  # imports make next to no garbage, and collecting slows them by a tenth
    from torchgrade.grading import warm_up
    from torchgrade.judging import judge
    from torchgrade.sandbox import paths, warden
    from torchgrade.sandbox.confine import Policy

    try:
        machine = warm_up.warm_up(setup)
    except UserError as error:
        return control.send(error)
    policy = Policy(machine.isolation, limits, paths.library_rules(course))
    roles: dict[str, Callable[..., None]] = {
        "warden": lambda client: warden.serve(client, policy, setup),
        "judge": judge.serve,
    }
    gc.freeze()  # or each fork's collector would touch, and so copy, every page
    gc.enable()
    control.send(machine)
    while True:
        role, count = control.recv()
        connections = [Connection(recv_handle(control)) for _ in range(count)]
        if not (pid := os.fork()):
            control.close()
            _become(roles[role], connections)
        judges += [pid] if role == "judge" else []
        for connection in connections:
            connection.close()


def _become(role: Callable[..., None], connections: list[Connection]) -> NoReturn:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # only a sandbox is given a card
    try:
        role(*connections)
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _end(judges: list[int]) -> None:
    """A warden ends its sandbox and then itself, as soon as its judge has gone."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    for pid in judges:
        os.kill(pid, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main()
