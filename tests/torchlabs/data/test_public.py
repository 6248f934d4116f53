"""The full sets, on small files with the public sets' columns and types."""

import socket
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import datasets
import numpy as np
import pytest
from PIL import Image

from torchlabs.data import (
    DataUnavailable,
    _public,
    digit_tensors,
    jet_tensors,
    load_digits,
    load_jets,
)

TAUS = [f"tau_{n}_{beta}" for n in "123456" for beta in ("0.5", "1", "2")]


def write_split(folder, name, columns):
    datasets.Dataset.from_dict(columns).to_parquet(folder / f"{name}-00000-of-00001.parquet")


@pytest.fixture(autouse=True)
def hub_socket(tmp_path, monkeypatch):
    """An empty cache, and in the Hub's place a local port that refuses connections."""
    with socket.socket() as hub:
        hub.bind(("127.0.0.1", 0))
        monkeypatch.setattr(
            datasets.config, "HF_ENDPOINT", "http://{}:{}".format(*hub.getsockname())
        )
        monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
        monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield hub


@pytest.fixture
def jet_folder(tmp_path):
    for name, size in {"train": 6, "validation": 3, "test": 2}.items():
        values = np.arange(size * 20).reshape(size, 20) + 0.1
        columns = dict(zip(["pT", "mass", *TAUS], values.T, strict=True))
        write_split(tmp_path / "jets" / "data", name, {**columns, "label": np.arange(size) % 2})
    return tmp_path / "jets"


@pytest.fixture
def digit_folder(tmp_path):
    for name, size in {"train": 24, "test": 3}.items():
        images = [Image.new("L", (28, 28), shade) for shade in range(size)]
        write_split(tmp_path / "digits", name, {"image": images, "label": np.arange(size) % 10})
    return tmp_path / "digits"


def test_full_jets_have_the_columns_of_the_sample(jet_folder):
    jets = load_jets(full=True, folder=jet_folder)
    assert jets.num_rows == {"train": 6, "validation": 3, "test": 2}
    assert jets["train"].features == load_jets()["train"].features
    x, y = jet_tensors(jets["test"])
    np.testing.assert_allclose(x, np.arange(40).reshape(2, 20) + 0.1, rtol=1e-6)
    assert y.tolist() == [0, 1]


def test_full_digits_validate_on_the_end_of_train(digit_folder):
    digits = load_digits(folder=str(digit_folder))
    assert digits.num_rows == {"train": 22, "validation": 2, "test": 3}
    assert digits["train"].features == load_digits()["train"].features
    x, y = digit_tensors(digits["validation"])
    assert (x[:, 0, 0, 0] * 255).tolist() == pytest.approx([22, 23])
    assert y.tolist() == [2, 3]


def test_a_hub_that_answers_is_asked_for_the_set(jet_folder, monkeypatch):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"id": "dl4phys/top_tagging_nsubjettiness"}')

    def download(name):
        assert not datasets.config.HF_HUB_OFFLINE
        return published[name]

    published = {"dl4phys/top_tagging_nsubjettiness": _public._load_offline(str(jet_folder))}
    monkeypatch.setattr(datasets, "load_dataset", download)
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        monkeypatch.setattr(datasets.config, "HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        Thread(target=hub.handle_request, daemon=True).start()
        assert load_jets(full=True)["train"].num_rows == 6


@pytest.mark.parametrize(("load", "name"), [(load_jets, "dl4phys/"), (load_digits, "ylecun/mnist")])
def test_no_network_is_a_clear_error(load, name):
    with pytest.raises(DataUnavailable, match=f"{name}.* not on this machine.*bundled sample"):
        load(full=True)
    assert not datasets.config.HF_HUB_OFFLINE


def test_a_silent_hub_is_given_up_on(hub_socket, monkeypatch):
    hub_socket.listen()
    monkeypatch.setattr(_public, "HUB_TIMEOUT_SECONDS", 0.05)
    with pytest.raises(DataUnavailable, match="timed out"):
        load_jets(full=True)


def test_an_earlier_download_serves_without_a_network(digit_folder, tmp_path):
    _public._load_offline(str(digit_folder))
    download = tmp_path / "cache" / "ylecun___mnist"  # where `datasets` keeps the Hub's set
    (tmp_path / "cache" / digit_folder.name).rename(download)
    for file in download.rglob("digits-*.arrow"):
        file.rename(file.with_name(file.name.replace("digits", "mnist")))
    assert load_digits(full=True)["test"].num_rows == 3


def test_an_interrupted_download_does_not_serve(tmp_path):
    (tmp_path / "cache/ylecun___mnist/mnist/0.0.0/abc.incomplete").mkdir(parents=True)
    with pytest.raises(DataUnavailable, match="not on this machine"):
        load_digits(full=True)


def test_a_missing_or_empty_folder_is_named(tmp_path):
    with pytest.raises(DataUnavailable, match="copy is not a folder"):
        load_jets(folder=tmp_path / "copy")
    (tmp_path / "copy").mkdir()
    with pytest.raises(DataUnavailable, match="copy holds no readable copy"):
        load_jets(folder=tmp_path / "copy")


def test_a_cut_off_file_is_named(digit_folder):
    for file in digit_folder.iterdir():
        file.write_bytes(file.read_bytes()[:100])
    with pytest.raises(DataUnavailable, match="no readable copy of ylecun/mnist"):
        load_digits(folder=digit_folder)


def test_another_set_is_refused(digit_folder):
    with pytest.raises(DataUnavailable, match="no column pT"):
        load_jets(folder=digit_folder)


def test_a_missing_split_is_refused(jet_folder):
    next(jet_folder.rglob("validation-*")).unlink()
    with pytest.raises(DataUnavailable, match="no validation split"):
        load_jets(folder=jet_folder)
