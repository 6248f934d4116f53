"""The ways in which a notebook can fairly be run for one exercise, likeliest first."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from torchgrade.judging.session import Version
from torchgrade.reading.program import Program


def readings(
    program: Program, name: str, stand_ins: Mapping[str, Any], wrong: Collection[str], gpu: str
) -> dict[Version, str]:
    """Each distinct version, with the note to give if it is the one that counts."""
    every = tuple((one, stand_ins[one]) for one in program.calls(name) if one in stand_ins)
    usual = Version(program.needed, tuple(pair for pair in every if pair[0] in wrong))
    # An answer with "cuda" written into it would pass only on a machine that has a GPU.
    first = usual if program.refers_to("cuda", name) else replace(usual, gpu=gpu)
    early = program.before_reuse(name) or usual.steps
    candidates = [
        (first, ""),
        (usual, "did better on the CPU, so that counted."),
        (replace(usual, steps=early), "was judged as its cell left it: a later one reuses a name."),
        (replace(usual, steps=program.everything), ""),
        (Version(program.everything, lets_libraries_replace=bool(program.shadowings)), ""),
        (replace(usual, stand_ins=every), "is not charged for a fault in an answer that it calls."),
    ]
    versions: dict[Version, str] = {}
    for version, note in candidates:
        versions.setdefault(version, note and f"`{name}` {note}")
    return versions
