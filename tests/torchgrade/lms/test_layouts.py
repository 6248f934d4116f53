"""Each LMS's download is recognised, and filed under the right students."""

import pytest

from torchgrade.errors import UserError

LAB = "03_softmax"
MOODLE_WORKSHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission)
Participant {0},Jane Doe,jane@example.edu,Submitted,,10.00,"Monday, 2 March 2026, 9:26 PM"
Participant {1},Jane Doe,doe@example.edu,Submitted,,10.00,"Tuesday, 3 March 2026, 00:05"
Participant 999,Sam Absent,sam@example.edu,No submission,,10.00,-
"""


@pytest.mark.parametrize("wrapper", ["", "submissions/", "week 3/submissions/"])
@pytest.mark.parametrize(
    ("lms", "path", "student"),
    [
        ("Canvas", "doejane_4821_99310_03_softmax.ipynb", "doejane_4821"),
        ("Canvas", "de_la_peñajosé_LATE_77_5_hw_1_2_final-2.ipynb", "de_la_peñajosé_77"),
        ("Canvas", "LATE_anon_a7Xq2_99310_hw1.ipynb", "anon_a7Xq2"),
        ("Canvas", "doejane_4821_99310_hw.ipynb.txt", "doejane_4821"),
        ("Moodle", "Jane Doe_501_assignsubmission_file/hw.ipynb", "jane_doe_501"),
        ("Moodle", "Jane Doe_501_assignsubmission_file_/labs/hw.IPYNB", "jane_doe_501"),
        ("Moodle", "O'Neil, Jo_501_assignsubmission_file_hw_1_2_a.ipynb", "o_neil_jo_501"),
        ("Moodle", "Jose\u0301 Pen\u0303a_501_assignsubmission_file\\hw.ipynb", "josé_peña_501"),
        ("Blackboard", "Lab_3_jdoe_attempt_2026-03-02-21-26-05_hw.ipynb", "jdoe"),
        ("Brightspace", "31-9 - Jo Ray-Lee - Mar 2, 2026 926 PM/hw.ipynb", "jo_ray-lee_31"),
        ("Brightspace", "31-9 - Jo Lee - Mar 2, 2026 926 PM - hw - 2026.ipynb", "jo_lee_31"),
        ("plain folders", "ada/03_softmax.ipynb", "ada"),
        ("plain folders", "ada/03_softmax/03_softmax.ipynb", "ada"),
    ],
)
def test_a_file_is_filed_under_its_student(desk, wrapper, lms, path, student):
    assert f"from {lms}," in desk.collect({wrapper + path: "work"})
    assert desk.counted() == {student: "work"}


@pytest.mark.parametrize("wrapper", ["", "class/", "term/03_softmax/"])
@pytest.mark.parametrize(
    "shape",
    [
        "{}.ipynb",
        "{}_03_softmax.ipynb",
        "03_softmax-{}.ipynb",
        "{}/03_softmax/03_softmax.ipynb",
        "{}/my labs/lab_3_2026_final.ipynb",
    ],
)
def test_plain_folders(desk, wrapper, shape):
    desk.collect({wrapper + shape.format(name): name for name in ("ada", "bo.b")})
    assert desk.counted() == {"ada": "ada", "bo.b": "bo.b"}


@pytest.mark.parametrize(
    "paths",
    [
        ("lab_3_2026_ada.ipynb", "lab_3_2026_bob.ipynb"),
        ("ada_3_71_lab.ipynb", "bob_3_72_lab.ipynb"),
    ],
)
def test_names_that_only_look_like_canvas_stay_apart(desk, paths):
    desk.collect(dict(zip(paths, ("ada", "bob"), strict=True)))
    assert sorted(desk.counted().values()) == ["ada", "bob"]


def test_a_stray_file_beside_a_download_does_not_hide_its_layout(desk):
    desk.collect({"README.txt": "stray", "submissions/doejane_1_9_a.ipynb": "work"})
    assert desk.counted() == {"doejane_1": "work"}


def test_another_nbgrader_course_gives_this_lab_and_its_times(desk):
    desk.file(desk.work("ours"), "old/ada/03_softmax/03_softmax.ipynb")
    desk.file("2026-03-02 21:26:00.000000 UTC", "old/ada/03_softmax/timestamp.txt")
    desk.file(desk.work("other"), "old/bob/05_training/05_training.ipynb")
    desk.run("collect", LAB, desk.folder / "old")
    assert desk.counted() == {"ada": "ours"}
    assert desk.beside("ada", "timestamp.txt") == "2026-03-02 21:26:00.000000 UTC"


@pytest.mark.parametrize("written", ["2026-03-02 23:30", "2026-03-02 23:30:00.000000 PST"])
def test_a_timestamp_file_is_on_the_courses_clock(desk, written):
    desk.configure("c.Exchange.timezone = 'America/Los_Angeles'")
    desk.run(
        "collect", LAB, desk.zip({"ada/a.ipynb": desk.work("a"), "ada/timestamp.txt": written})
    )
    assert desk.beside("ada", "timestamp.txt") == "2026-03-03 07:30:00.000000 UTC"


@pytest.mark.parametrize(
    "paths",
    [
        ("doejane_1_11_a.ipynb", "doejane_2_12_a.ipynb"),
        ("Jane Doe_1_assignsubmission_file/a.ipynb", "Jane Doe_2_assignsubmission_file/a.ipynb"),
        ("1-9 - Jo Li - Mar 2, 2026 926 PM/a.ipynb", "2-9 - Jo Li - Mar 2, 2026 926 PM/a.ipynb"),
        ("jo li/a.ipynb", "jo_li/a.ipynb"),
        ("Ada/a.ipynb", "ada/a.ipynb"),
    ],
)
@pytest.mark.parametrize("together", [True, False])
def test_namesakes_stay_apart(desk, paths, together):
    first, second = {paths[0]: "first"}, {paths[1]: "second"}
    for download in [first | second] if together else [first, second]:
        desk.collect(download)
    filed = desk.counted()
    assert sorted(filed.values()) == ["first", "second"]
    assert len({student.lower() for student in filed}) == 2
    desk.collect(second | first)
    assert desk.counted() == filed


def test_blackboard_user_names_may_hold_underscores(desk):
    stem = "Lab_3_{}_attempt_2026-03-02-21-26-05"
    files = {f"{stem.format(user)}_hw.ipynb": desk.work(user) for user in ("s_1", "s_2")}
    files[f"{stem.format('s_1')}.txt"] = "Name: Jane Doe (s_1)\r\nAssignment: Lab_3\r\n"
    desk.run("collect", LAB, desk.zip(files))
    assert desk.counted() == {"s_1": "s_1", "s_2": "s_2"}
    assert "s_1  Jane Doe" in desk.run("roster")


@pytest.mark.parametrize(
    ("written", "utc"),
    [
        ("Mar 2, 2026 926 PM", "2026-03-03 02:26"),
        ("Mar 2, 2026 126 AM", "2026-03-02 06:26"),
        ("Mar 2, 2026 1205 AM", "2026-03-02 05:05"),
        ("Jul 2, 2026 1205\u202fPM", "2026-07-02 16:05"),
        ("2 March 2026 21_26", "2026-03-03 02:26"),
    ],
)
def test_times_are_on_the_courses_clock(desk, written, utc):
    desk.configure("c.Exchange.timezone = 'America/New_York'")
    desk.collect({f"31-9 - Jo Li - {written}/a.ipynb": "work"})
    assert desk.beside("jo_li_31", "timestamp.txt") == f"{utc}:00.000000 UTC"


@pytest.mark.parametrize("written", ["2 févr. 2026 926", "03-04-2026 926 PM", "Mar 2026"])
def test_a_time_is_never_guessed(desk, written):
    with pytest.raises(UserError, match="Cannot tell when"):
        desk.collect({f"31-9 - Jo Li - {written}/a.ipynb": "work"})


def test_a_canvas_student_who_changes_name_stays_one_student(desk):
    desk.collect({"doejane_4821_1_a.ipynb": "first"})
    desk.collect({"roejane_4821_2_a.ipynb": "second"}, lab="05_training")
    assert desk.counted("05_training") == {"doejane_4821": "second"}


def test_a_moodle_student_stays_one_student_though_the_participant_id_changes(desk):
    desk.collect({"Jo Li_1_assignsubmission_file/a.ipynb": "first"})
    desk.collect({"Jo Li_77_assignsubmission_file/a.ipynb": "second"}, lab="05_training")
    assert desk.counted("05_training") == {"jo_li_1": "second"}


def test_moodles_worksheet_gives_times_and_tells_namesakes_apart_across_labs(desk):
    path = "Jane Doe_{}_assignsubmission_file/a.ipynb".format
    assert "--worksheet" in desk.collect({path(1): "jane", path(2): "doe"})
    desk.collect(
        {path(1): "jane", path(2): "doe"}, "--worksheet", desk.file(MOODLE_WORKSHEET.format(1, 2))
    )
    assert desk.beside("jane_doe_1", "timestamp.txt").startswith("2026-03-02 21:26")
    assert desk.beside("jane_doe_2", "timestamp.txt").startswith("2026-03-03 00:05")

    worksheet = desk.file(MOODLE_WORKSHEET.format(8, 7))
    desk.collect({path(8): "jane", path(7): "doe"}, "--worksheet", worksheet, lab="05_training")
    assert desk.counted("05_training") == {"jane_doe_1": "jane", "jane_doe_2": "doe"}
    with pytest.raises(UserError, match="does not list participant 1"):
        desk.collect({path(1): "jane"}, "--worksheet", worksheet)
