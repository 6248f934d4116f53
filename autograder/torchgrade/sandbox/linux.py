"""The few Linux calls that Python's standard library lacks."""

import ctypes
import os
import signal
import struct

_libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP = 1, 4, 22
PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 36, 38
CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
CAP_DAC_READ_SEARCH = 1 << 2


def call(function: str, *arguments: int | bytes | ctypes.Array | None) -> int:
    typed = [ctypes.c_long(one) if isinstance(one, int) else one for one in arguments]
    if (result := getattr(_libc, function)(*typed)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int, pointer: bytes | None = None) -> None:
    call("prctl", option, value, pointer, 0, 0)


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def drop_privileges() -> None:
    """Root keeps only its right to read others' libraries, which Landlock still narrows."""
    header = ctypes.create_string_buffer(struct.pack("Ii", 0x20080522, 0))
    held = ctypes.create_string_buffer(24)
    call("capget", header, held)
    kept = struct.unpack_from("I", held)[0] & CAP_DAC_READ_SEARCH
    call("capset", header, struct.pack("6I", kept, kept, 0, 0, 0, 0))
    prctl(PR_SET_NO_NEW_PRIVS, 1)
