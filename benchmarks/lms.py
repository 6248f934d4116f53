"""Time `collect` and `export` on a simulated Canvas class: `python benchmarks/lms.py [STUDENTS]`.

Each command is timed as a whole process. The marks are entered without grading, as export costs
the same whatever they are.
"""

import resource
import subprocess
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from torchgrade.course import Course
from torchgrade.record.assignment import register
from torchgrade.record.book import open_book
from torchgrade.record.database import course_id
from torchgrade.record.entering import Entry, enter
from torchgrade.record.standing import Judgement
from torchgrade.record.submitted import students_who_submitted
from torchgrade.results import ExerciseResult, Result
from torchgrade.scaffold import start_course

LAB = "03_softmax"


def write_downloads(course: Course, students: int) -> None:
    notebook = course.notebook("source", LAB).read_text()
    rows = ["Student,ID,SIS Login ID,Section,Lab 3 (1)", "    Points Possible,,,,100.00"]
    with zipfile.ZipFile(course.root / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(1, students + 1):
            name = f"student{number}_{number}_{number + students}_{LAB}.ipynb"
            archive.writestr(name, notebook.replace("### BEGIN SOLUTION", f"# student {number}"))
            rows.append(f'"Student, {number}",{number},s{number},A,')
    (course.root / "canvas.csv").write_text("\n".join(rows))


def enter_marks(course: Course) -> None:
    lab = course.lab(LAB)
    exercises = tuple(ExerciseResult(one.id, one.points, one.points) for one in lab.exercises)
    judgement = Judgement(Result("graded", lab.max_score, exercises), {})
    blank = {question.id for question in lab.questions}
    with open_book(course, lab) as book, book.db.transaction():
        assignment = register(book.db, book.sheet, course_id(course))
        for student in students_who_submitted(course, LAB):
            enter(book, assignment, Entry(book.submission(student), judgement, blank), None)


def measure(course: Course, label: str, *arguments: str) -> None:
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [sys.executable, "-m", "torchgrade", *arguments]
    subprocess.run(command, cwd=course.root, check=True, stdout=subprocess.DEVNULL)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{label:24} {wall:6.2f} s {cpu:6.2f} CPU s")


def main(students: int) -> None:
    with TemporaryDirectory() as scratch:
        course = start_course(Path(scratch), [LAB])
        write_downloads(course, students)
        size = course.notebook("source", LAB).stat().st_size
        print(f"{students:,} students, notebooks of {size / 1024:.0f} KB")
        measure(course, "collect", "collect", LAB, "class.zip")
        measure(course, "collect again", "collect", LAB, "class.zip")
        enter_marks(course)
        measure(course, "export", "export", LAB)
        measure(course, "export into Canvas", "export", LAB, "--into", "canvas.csv")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
