"""Lab 08's optional part, with the real fastai and Weights & Biases: `make test-fastai`.

The file's name keeps it out of `make test`, whose environment has neither.
"""

import json
import os
import struct
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from wandb.proto.wandb_internal_pb2 import Record

SOLUTION = Path(__file__).parents[2] / "solutions/08_learner/08_learner.ipynb"
FILE_HEADER, BLOCK, CHUNK_HEADER = 7, 32768, struct.Struct("<IHB")
WHOLE_CHUNK, LAST_CHUNK = 1, 4

GO_OFFLINE = """
import socket, sys
_connections = []
def _refuse(event, args):
    if event == "socket.getaddrinfo" or (
        event == "socket.connect" and args[0].family != socket.AF_UNIX
    ):
        _connections.append(repr(args))
        raise OSError("The lab must run without a network.")
sys.addaudithook(_refuse)
"""

REPORT = """
import json, psutil
def _score(model):
    return compute_metrics(*collect_preds(model, jet_dls.valid), F.cross_entropy, jet_metrics)
(_service,) = [one for one in psutil.Process().children() if one.name() == "wandb-core"]
print(json.dumps({
    "learner_module": type(fastai_learner).__module__,
    "steps": len(fastai_learner.recorder.losses),
    "batches": len(jet_dls.train),
    "untrained": _score(make_tagger()),
    "trained": _score(fastai_learner.model),
    "own_results": learner.results,
    "connections": _connections + [c.raddr for c in _service.net_connections() if c.raddr],
    "service_command": _service.cmdline(),
}))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lab")


@pytest.fixture(scope="module")
def notebook(folder):
    notebook = nbformat.read(SOLUTION, as_version=4)
    notebook.cells = [new_code_cell(GO_OFFLINE), *notebook.cells, new_code_cell(REPORT)]
    # Going offline is the notebook's job, so none of the caller's own settings may help it.
    env = {name: value for name, value in os.environ.items() if not name.startswith("WANDB_")}
    env |= {f"WANDB_{kind}_DIR": str(folder / "home") for kind in ("CACHE", "CONFIG", "DATA")}
    return NotebookClient(notebook, timeout=300).execute(cwd=folder, env=env)


@pytest.fixture(scope="module")
def report(notebook):
    return json.loads(notebook.cells[-1].outputs[-1].text)


@pytest.fixture(scope="module")
def runs(notebook, folder):
    """Each offline run's records, by the run's name."""
    logs = [list(records_in(path)) for path in folder.glob("wandb/offline-run-*/run-*.wandb")]
    return {next(r.run.display_name for r in log if r.HasField("run")): log for log in logs}


def records_in(path):
    """A run file is a LevelDB log: blocks of chunks, which join into protobuf records."""
    data, at, record = path.read_bytes(), FILE_HEADER, b""
    while at < len(data):
        if -at % BLOCK < CHUNK_HEADER.size:
            at += -at % BLOCK
        _, length, kind = CHUNK_HEADER.unpack_from(data, at)
        at += CHUNK_HEADER.size + length
        record += data[at - length : at]
        if kind in (WHOLE_CHUNK, LAST_CHUNK):
            yield Record.FromString(record)
            record = b""


def logged(run, key):
    items = (item for record in run for item in record.history.item)
    return [json.loads(item.value_json) for item in items if key in (item.key, *item.nested_key)]


def test_fastai_trains_the_model(report):
    assert report["learner_module"] == "fastai.learner"
    assert report["steps"] == 3 * report["batches"]
    assert report["untrained"]["valid_loss"] > 0.6
    assert report["trained"]["valid_loss"] < 0.2
    assert report["trained"]["accuracy"] > 0.93


def test_the_fastai_run_holds_the_scores_that_the_lab_computes(runs, report):
    assert logged(runs["fastai"], "epoch") == [1, 2, 3]
    for key, value in report["trained"].items():
        values = logged(runs["fastai"], key)
        assert len(values) == 3
        assert values[-1] == pytest.approx(value, abs=1e-4)


def test_the_labs_own_logger_writes_a_run(runs, report):
    assert logged(runs["my-learner"], "epoch") == [1, 2, 3]
    for key, value in report["own_results"].items():
        assert logged(runs["my-learner"], key)[-1] == pytest.approx(value)


def test_both_runs_finish(runs):
    assert set(runs) == {"my-learner", "fastai"}
    for run in runs.values():
        assert [record.exit.exit_code for record in run if record.HasField("exit")] == [0]


def test_nothing_is_sent(report):
    assert report["connections"] == []
    assert "--no-observability" in report["service_command"]


def test_the_learners_answers_survive_importing_fastai(notebook):
    (progress,) = [cell for cell in notebook.cells if cell.source == "lab.progress()"]
    assert "8 of 8 exercises" in progress.outputs[0].data["text/plain"]
