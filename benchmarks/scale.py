"""A class ten times as large, from the LMS's download to the export: time and peak memory."""

import argparse
import statistics
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.harness import course_with, timed
from torchgrade.cli.display import print_table
from torchgrade.demo import simulate_class

LAB = "03_softmax"


def time_and_memory(folder: Path, *command: str) -> tuple[float, float]:
    """Seconds, and the largest sum of the proportional set sizes of its processes, in MB."""
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        run = pool.submit(timed, folder, "torchgrade", *command)
        while wait([run], timeout=1).not_done:
            with suppress(psutil.NoSuchProcess):
                family = psutil.Process().children(recursive=True)
                peak = max(peak, sum(process.memory_full_info().pss for process in family))
    return run.result(), peak / 2**20


def term(folder: Path, size: int) -> dict[str, str]:
    course = course_with(folder / "course", LAB)
    with zipfile.ZipFile(folder / "canvas.zip", "w", zipfile.ZIP_DEFLATED) as download:
        for number, (_, notebook) in enumerate(simulate_class(course, course.lab(LAB), size), 1000):
            download.writestr(f"simulated_{number}_{number + 50_000}_{LAB}.ipynb", notebook)

    def seconds(*command: str | Path, status: int = 0, runs: int = 1) -> str:
        taken = [timed(course.root, "torchgrade", *command, status=status) for _ in range(runs)]
        return f"{statistics.median(taken):.2f} s"

    figures = {"--help": seconds("--help", runs=9)}
    figures["a usage error"] = seconds("grade", status=2, runs=9)
    figures["collect"] = seconds("collect", LAB, folder / "canvas.zip")
    taken, peak = time_and_memory(course.root, "grade", LAB)
    figures |= {"grade": f"{taken:.1f} s", "grade, peak memory": f"{peak:.0f} MB"}
    figures["grade, unchanged"] = seconds("grade", LAB)
    return figures | {step: seconds(step, LAB) for step in ("feedback", "report", "export")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[200, 2000])
    columns = {}
    for size in parser.parse_args().sizes:
        with tempfile.TemporaryDirectory() as folder:
            columns[f"{size} submissions"] = figures = term(Path(folder), size)
    rows = [(step, *(column[step] for column in columns.values())) for step in figures]
    print_table((LAB, *columns), rows)


if __name__ == "__main__":
    main()
