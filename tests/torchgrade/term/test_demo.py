import ast
import json
import re
from pathlib import Path
from urllib.request import url2pathname

import pytest

from torchgrade.demo import simulate_class
from torchgrade.scaffold import bundled_course


@pytest.mark.slow
def test_the_demo_grades_every_kind_of_student_from_outside_any_course(new_room, tmp_path):
    elsewhere = new_room()
    elsewhere.root = tmp_path
    printed = elsewhere.shell("torchgrade", "demo", "--jobs", "1")
    rows = {row[0]: row[1:] for row in (re.split(r"  +", line) for line in printed.splitlines())}
    for student in (
        "all-right",
        "other-right-ways",
        "renamed-file",
        "copied-cell",
        "lost-metadata",
    ):
        earned, possible = rows[student][1].split(" / ")
        assert earned == possible, student
    assert rows["subtly-wrong"][2:] == ["log_softmax"]
    assert rows["endless-loop"][2:] == ["accuracy"]
    assert rows["blank"][1].startswith("0 / ")
    assert rows["damaged-file"][:2] == ["unreadable", "-"]
    assert rows["late"][2].startswith("2 days (-")
    feedback, report = (Path(url2pathname(url)) for url in re.findall(r"file://(\S+)", printed))
    assert "own maximum" in feedback.read_text()
    assert "own maximum" in report.read_text()


@pytest.mark.parametrize("name", bundled_course().lab_names())
def test_simulated_students_differ_in_the_code_of_every_answer(name):
    course = bundled_course()
    lab = course.lab(name)
    students = dict(simulate_class(course, lab, 6, seed=1))
    answers = [
        ast.dump(ast.parse("".join(cell["source"])))
        for notebook in students.values()
        for cell in json.loads(notebook)["cells"]
        if cell["metadata"].get("nbgrader", {}).get("grade_id") in {one.id for one in lab.exercises}
    ]
    assert len(set(answers)) == 6 * len(lab.exercises)
    assert students == dict(simulate_class(course, lab, 6, seed=1))
