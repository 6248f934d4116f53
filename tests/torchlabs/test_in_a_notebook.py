import nbclient
import pytest
from nbformat.v4 import new_code_cell, new_notebook

pytestmark = pytest.mark.slow

CELLS = {
    "setup": """
from torchlabs import Lab, progress_bar, watch_training
from torchlabs.checking import expect, promise
lab = Lab("toy")
def stub(): raise NotImplementedError()
def train(steps):
    with watch_training(steps) as watch:
        for step in range(steps):
            watch(1 / (step + 1))
    return steps
""",
    "stub": "stub()",
    "other_error": "raise NotImplementedError('no such kernel')",
    "bar": "assert list(progress_bar(iter('abc'), '<b>Letters', total=3)) == list('abc')",
    "empty_bar": "assert list(progress_bar([], 'Nothing')) == []",
    "training": "train(4);",
    "check": "promise('train', 'Runs')(lambda train: expect(train(2), 2))\nlab.check('train')",
}


@pytest.fixture(scope="module")
def outputs():
    notebook = new_notebook(cells=[new_code_cell(source) for source in CELLS.values()])
    nbclient.execute(notebook, allow_errors=True, timeout=90)
    return {name: cell.outputs for name, cell in zip(CELLS, notebook.cells, strict=True)}


def test_calling_a_stub_gives_a_note_in_place_of_a_traceback(outputs):
    (note,) = outputs["stub"]
    assert "needs `stub`, which is not written yet" in note.data["text/plain"]


def test_other_errors_keep_their_traceback(outputs):
    (error,) = outputs["other_error"]
    assert error.evalue == "no such kernel" and error.traceback


def test_a_bar_is_saved_full(outputs):
    (bar,) = outputs["bar"]
    assert '&lt;b&gt;Letters<progress value="3" max="3"' in bar.data["text/html"]
    (empty,) = outputs["empty_bar"]
    assert "0/0" in empty.data["text/plain"]


def test_training_shows_a_bar_then_a_curve(outputs):
    bar, curve = outputs["training"]
    assert "4/4" in bar.data["text/plain"] and "loss 0.25" in bar.data["text/plain"]
    assert "image/png" in curve.data and curve.metadata["image/png"]["alt"] == "Training"


def test_a_check_shows_only_its_card(outputs):
    (card,) = outputs["check"]
    assert "torchlabs-kept" in card.data["text/html"] and "✓ Runs" in card.data["text/plain"]
