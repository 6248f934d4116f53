import pytest

from torchgrade.errors import UserError

LAB = "03_softmax"
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz 3 (70),Lab 3: Softmax (71),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,10.00,(read only)
"Doe, Jane",1,S1,jdoe,A,4.00,,80
"Doe, Jane",2,S2,jdoe2,A,3.00,,60
"Roe, Sam",3,S3,sroe,A,,,
"Poe, Al",4,S4,apoe,A,,6.00,
"=1+1, Eve",5,S5,eve,A,,,
"Li, Jo",6,S6,jli,A,,EX,
"""
COLUMN = "Lab 3: Softmax (71)"
MOODLE = """\
Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 11,Jane Doe,a@example.edu,Submitted,,100.00,Yes,"2 March 2026, 9:26 PM",-,- neat
Participant 12,Jane Doe,b@example.edu,Submitted,,100.00,Yes,"2 March 2026, 9:27 PM",-,
Participant 13,Sam Roe,c@example.edu,No submission,,100.00,Yes,-,-,
"""


@pytest.fixture
def canvas_class(desk):
    names = ("doejane_1", "doejane_LATE_2", "roesam_3", "11eve_5", "lijo_6", "gonegil_7")
    desk.collect({f"{name}_{number}_a.ipynb": name for number, name in enumerate(names, 90)})
    desk.configure("c.PercentPerDay.percent = 10")
    desk.mark("doejane_1", log_softmax=0, nll_loss=0, why=0)
    desk.mark("doejane_2", log_softmax=2.5)
    desk.mark("roesam_3", status="unreadable")
    desk.mark("11eve_5", nll_loss=1, why=None)
    desk.mark("lijo_6")
    desk.mark("gonegil_7")
    return desk


@pytest.fixture
def moodle_class(desk):
    desk.collect({f"Jane Doe_{n}_assignsubmission_file/a.ipynb": str(n) for n in (11, 12)})
    desk.mark("jane_doe_11", log_softmax=2.5)
    desk.mark("jane_doe_12", why=3)
    return desk


def canvas_grades(desk, text, *options, column=COLUMN):
    said = desk.run("export", LAB, "--into", desk.file(text), *options)
    return [row[column] for row in desk.exported(f"{LAB}-canvas.csv") if row["ID"]], said


def test_only_a_real_zero_looks_like_zero(canvas_class):
    desk = canvas_class
    desk.run("roster", desk.file(CANVAS))
    desk.collect({"lijo_6_99_a.ipynb": "handed in again"})
    desk.mark("gonegil_7", status="error")
    desk.run("export", LAB)
    shown = ("status", "total", "autograded", "log_softmax", "why", "days_late", "late_penalty")
    rows = {row["student"]: [row[name] for name in shown] for row in desk.exported(f"{LAB}.csv")}
    assert rows == {
        "doejane_1": ["graded", "0", "0", "0", "0", "", "0"],
        "doejane_2": ["graded", "6.75", "5.5", "2.5", "2", "1 or more", "0.75"],
        "11eve_5": ["unmarked", "", "6", "5", "", "", "0"],
        "roesam_3": ["unreadable", "", "", "", "", "", ""],
        "apoe": ["missing", "", "", "", "", "", ""],
        "lijo_6": ["ungraded", "", "", "", "", "", ""],
        "gonegil_7": ["error", "", "", "", "2", "", ""],
    }


def test_the_whole_course_has_a_total_and_a_status_for_each_lab(canvas_class):
    canvas_class.run("export")
    rows = {row["student"]: list(row.values())[-4:] for row in canvas_class.exported("grades.csv")}
    assert rows["doejane_2"] == ["6.75", "graded", "", "missing"]
    assert rows["11eve_5"] == ["", "unmarked", "", "missing"]
    assert (canvas_class.root / "exports/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize("name", ["=1+1", "+1+1", "-1+1", "@SUM(A1)"])
def test_a_name_is_one_cell_and_no_formula(desk, name):
    desk.run("roster", desk.file(f'id,first_name,last_name\neve,{name},"Roe, ""Jr"""\n'))
    desk.run("export", LAB)
    [row] = desk.exported(f"{LAB}.csv")
    assert (row["first_name"], row["last_name"]) == (f"'{name}", 'Roe, "Jr"')


def test_canvas_gets_final_grades_and_nothing_else_changes(canvas_class):
    said = canvas_class.run("export", LAB, "--into", canvas_class.file(CANVAS))
    expected = CANVAS.replace("4.00,,", "4.00,0,").replace("3.00,,", "3.00,6.75,")
    written = (canvas_class.root / f"exports/{LAB}-canvas.csv").read_text("utf-8-sig")
    assert written == expected.replace('"=', "\"'=")
    for cause, name in [("unreadable", "Sam Roe"), ("nothing", "Al Poe"), ("no row", "gonegil_7")]:
        assert any(cause in line and name in line for line in said.splitlines())


def test_autograded_only_is_a_share_of_the_autograded_points(canvas_class):
    grades, said = canvas_grades(canvas_class, CANVAS, "--autograded-only")
    assert grades == ["0", "6.19", "", "6.00", "7.5", "EX"]
    assert "Scaled from 8 points to the 10" in said


@pytest.mark.parametrize("twenty", ["20,00", "20", "2,00E+01"])
def test_a_file_from_a_european_spreadsheet(canvas_class, twenty):
    text = "Grades\n" + CANVAS.replace(",", ";").replace("; ", ", ").replace("10.00", twenty)
    assert canvas_grades(canvas_class, text)[0][:2] == ["0", "13.5"]


@pytest.mark.parametrize("title", ["03_softmax", "Lab 3", "softmax", "Lab 03 - Softmax and loss"])
def test_the_labs_column_is_found_by_its_title(canvas_class, title):
    text = CANVAS.replace("Lab 3: Softmax", title)
    assert canvas_grades(canvas_class, text, column=f"{title} (71)")[0][:2] == ["0", "6.75"]


def test_a_doubtful_column_must_be_named(canvas_class):
    with pytest.raises(UserError, match="several columns"):
        canvas_grades(canvas_class, CANVAS.replace("Quiz 3", "Lab 3"))
    text = CANVAS.replace("Lab 3: Softmax", "HW 2")
    with pytest.raises(UserError, match=r"no column .* 'Quiz 3 \(70\)', 'HW 2 \(71\)'"):
        canvas_grades(canvas_class, text)
    assert canvas_grades(canvas_class, text, "--column", "hw 2", column="HW 2 (71)")[0][1] == "6.75"


def test_students_from_the_exchange_are_found_by_login(desk):
    desk.collect({"jdoe.ipynb": "a", "JDOE2.ipynb": "b"})
    desk.mark("jdoe", why=1)
    desk.mark("JDOE2", why=2)
    assert canvas_grades(desk, CANVAS)[0][:2] == ["9", "10"]


@pytest.mark.parametrize(
    ("lms", "path", "text"),
    [
        (
            "blackboard",
            "Lab 3_jli_attempt_2026-03-02-09-00-00_a.ipynb",
            "Last Name,First Name,Username,Total [Total Pts: up to 25 Score] |1,"
            "Quiz [Total Pts: 5 Score] |2,Lab 3 [Total Pts: 20 Score] |3\n"
            "Li,Jo,jli2,,,\nLi,Jo,jli,4,4,{}\n",
        ),
        (
            "brightspace",
            "31-9 - Jo Li - Mar 2, 2026 926 PM/a.ipynb",
            "OrgDefinedId,Username,Last Name,First Name,"
            "Lab 3 Points Grade <Numeric MaxPoints:20 Weight:10>,End-of-Line Indicator\n"
            "#901,#sroe,Roe,Sam,,#\n#900,#jli,Li,Jo,{},#\n",
        ),
    ],
)
def test_blackboards_and_brightspaces_gradebooks(desk, lms, path, text):
    desk.collect({path: "work"})
    desk.mark(*desk.counted(), why=1)
    desk.run("export", LAB, "--into", desk.file(text.format("")))
    assert (desk.root / f"exports/{LAB}-{lms}.csv").read_text("utf-8-sig") == text.format(18)


def test_nothing_is_written_while_no_grade_is_final(desk):
    desk.collect({"doejane_1_9_a.ipynb": "work"})
    desk.mark("doejane_1", why=None)
    with pytest.raises(UserError, match="has a final grade"):
        canvas_grades(desk, CANVAS)
    assert not (desk.root / "exports").exists()


def test_moodle_gets_grades_by_participant_within_its_maximum(moodle_class):
    said = moodle_class.run("export", LAB, "--into", moodle_class.file(MOODLE))
    expected = MOODLE.replace("Submitted,,", "Submitted,{},").format(75, 100)
    assert (moodle_class.root / f"exports/{LAB}-moodle.csv").read_text("utf-8-sig") == expected
    assert "Cut to the maximum" in said


def test_a_moodle_worksheet_in_another_language(moodle_class):
    header = "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,a,b,c,d\n"
    rows = MOODLE.partition("\n")[2].replace("Participant ", "Teilnehmer/in")
    moodle_class.run(
        "export", LAB, "--into", moodle_class.file(header + rows.replace("100.00", '"20,00"'))
    )
    assert [row["Bewertung"] for row in moodle_class.exported(f"{LAB}-moodle.csv")] == [
        "15",
        "20",
        "",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (MOODLE.replace("Participant 1", "Participant 2"), "another assignment"),
        (MOODLE.replace("Maximum Grade", "Scale"), "grade type"),
        ("id,name\n1,Jo Li\n", "neither Moodle"),
    ],
)
def test_the_wrong_file_is_refused(moodle_class, text, cause):
    with pytest.raises(UserError, match=cause):
        moodle_class.run("export", LAB, "--into", moodle_class.file(text))
