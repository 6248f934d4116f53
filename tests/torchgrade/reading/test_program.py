import pytest

from torchgrade.lab import Exercise, Lab
from torchgrade.reading.notebook import Cell
from torchgrade.reading.program import Program
from torchgrade.reading.statements import parse_cell

SETUP, TOOL, DEMO = "import math", "def tool(): return 1", "x = train_for_an_hour()"
EXERCISES = tuple(
    Exercise(name, 1, "", "", f"def {name}(x):\n    raise NotImplementedError()") for name in "fg"
)
LAB = Lab("toy", EXERCISES, (), SETUP, (SETUP, TOOL, DEMO), ())


def program(*sources):
    return Program(LAB, [Cell("code", source) for source in sources])


def needed(*sources):
    made = program(*sources)
    return [made.steps[at].statement.source.strip() for at in made.needed]


def test_only_what_an_answer_refers_to_is_needed():
    answer = "def f(x): return helper(x) * math.pi"
    cells = SETUP, TOOL, "a = 1; b = 2", "def helper(y): return a", answer, DEMO, "print(f(1))"
    assert needed(*cells) == ["a = 1", "def helper(y): return a", answer]


def test_a_demo_runs_only_for_an_answer_that_reads_its_variable():
    assert needed("def f(y): return x", DEMO) == ["def f(y): return x", DEMO]
    assert needed("x = 2", "def f(y): return x", DEMO) == ["x = 2", "def f(y): return x"]


def test_given_code_that_was_deleted_is_put_back():
    assert needed("def f(x): return tool()") == [TOOL, "def f(x): return tool()"]


def test_a_stub_never_overrides_an_answer():
    older_stub = 'def f(x):\n    """Other words."""\n    raise NotImplementedError'
    assert needed("def f(x): return x", EXERCISES[0].stub, older_stub) == ["def f(x): return x"]


def test_a_method_added_later_is_needed():
    assert needed("class f: pass", "f.forward = len") == ["class f: pass", "f.forward = len"]


def test_calls_are_followed_through_helpers():
    made = program("def f(x): return x", "def via(x): return f(x)", "def g(x): return via(x)")
    assert (made.calls("g"), made.calls("f")) == (["f"], [])


@pytest.mark.parametrize(
    ("cell", "sources"),
    [
        ("é = 'é'; b = 2  # two", ["é = 'é'", "b = 2"]),
        ("@(\n  wrap\n)\ndef f(): pass", ["@(\n  wrap\n)\ndef f(): pass"]),
        ("%%capture out\na = 1", ["a = 1"]),
        ("%time a = 1\nb = %time f()", ["a = 1", "b = f()"]),
        (">>> a = 1", ["a = 1"]),
        ("!pip install x\na = 5 %time", ["get_ipython().system('pip install x')", "a = 5 %time"]),
    ],
)
def test_cells_split_as_ipython_reads_them(cell, sources):
    assert [one.source.strip() for one in parse_cell(cell).statements] == sources
