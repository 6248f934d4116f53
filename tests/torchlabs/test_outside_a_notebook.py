import ast
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import torchlabs
from torchlabs import pick_device, plots

AS_IN_GRADING = """
import sys
from torchlabs import Lab, plots, progress_bar, watch_training
lab = Lab("03_softmax")
with watch_training(3) as watch:
    for step in progress_bar([1, 2, 3], "Steps"):
        watch(step, validation=step)
assert step == 3
heavy = {"IPython", "datasets", "matplotlib", "numpy", "torch", "tqdm"} & set(sys.modules)
assert not heavy, heavy
"""


def test_set_up_and_training_helpers_load_and_draw_nothing():
    done = subprocess.run([sys.executable, "-c", AS_IN_GRADING], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_torchlabs_imports_neither_the_engine_nor_a_grader():
    imported = {
        name.split(".")[0]
        for path in Path(torchlabs.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in [getattr(node, "module", None) or "", *(alias.name for alias in node.names)]
    }
    assert "torch" in imported and not imported & {"torchgrade", "graders"}


@pytest.mark.parametrize(("has_gpu", "kind"), [(True, "cuda"), (False, "cpu")])
def test_pick_device_prefers_a_gpu(monkeypatch, has_gpu, kind):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_gpu)
    assert pick_device() == torch.device(kind)


def test_curves_draw_lists_tensors_and_dicts():
    series = {"a": [torch.tensor(3.0, requires_grad=True), 2], "b": torch.ones(1), "c": {5: 1.5}}
    with plots.figure() as ax:
        plots.curves(series, ax=ax)
    assert {line.get_label(): line.get_xydata().tolist() for line in ax.lines} == {
        "a": [[1, 3], [2, 2]],
        "b": [[1, 1]],
        "c": [[5, 1.5]],
    }


def test_smoothing_does_not_shift_a_curve():
    with plots.figure() as ax:
        plots.curves(list(range(1, 201)), smooth=True, ax=ax)
    mean, raw = ax.lines
    assert len(mean.get_xdata()) < len(raw.get_xdata()) == 200
    assert mean.get_ydata() == pytest.approx(mean.get_xdata())


def test_an_unknown_figure_is_an_attribute_error():
    assert not hasattr(plots, "no_such_topic")
