"""Arguments and options that several commands share."""

from enum import StrEnum
from typing import Annotated

import typer


class Device(StrEnum):
    auto = "auto"
    cpu = "cpu"
    cuda = "cuda"


LabName = Annotated[str, typer.Argument(metavar="LAB", help="A lab's name, such as 03_softmax.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, help="Notebooks at once. Default: the usable cores."),
]
DeviceChoice = Annotated[
    Device, typer.Option("--device", help="auto uses a GPU, if there is one, for heavy training.")
]
Trust = Annotated[
    bool,
    typer.Option("--trust-submissions", help="Go on where this machine cannot confine the code."),
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Grade on this Dask scheduler's workers.")
]
