import subprocess
import sys

import numpy as np
import pytest
import torch

from torchlabs.data import JET_FEATURES, digit_tensors, jet_tensors, load_digits, load_jets
from torchlabs.data.arrays import read_sample


@pytest.fixture(scope="module")
def jets():
    return load_jets()


@pytest.fixture(scope="module")
def digits():
    return load_digits()


@pytest.fixture(params=["jets", "digits"])
def sample(request):
    to_tensors = {"jets": jet_tensors, "digits": digit_tensors}[request.param]
    return request.getfixturevalue(request.param), to_tensors


def test_jet_columns_and_sizes(jets):
    assert jets.num_rows == {"train": 28_000, "validation": 6_000}
    assert jets["train"].column_names == [*JET_FEATURES, "label"]
    assert JET_FEATURES[:6] == ["pT", "mass", "tau_1_0.5", "tau_1_1", "tau_1_2", "tau_2_0.5"]
    assert jets["train"].features["label"].int2str(1) == "top"
    assert "simulated" in jets["train"].info.description


def test_jet_tensors_hold_the_rows(jets):
    x, y = jet_tensors(jets["validation"])
    assert (x.shape, x.dtype, y.dtype) == ((6_000, 20), torch.float32, torch.int64)
    assert x.is_contiguous()
    assert [*x[17].tolist(), y[17].item()] == list(jets["validation"][17].values())


def test_jets_obey_the_physics(jets):
    x, y = jet_tensors(jets["train"])
    column = dict(zip(JET_FEATURES, x.T, strict=True))
    assert x.isfinite().all() and (x[:, 2:] >= 0).all()
    assert column["pT"].min() >= 550 and column["pT"].max() <= 650
    assert column["mass"][y == 1].median().item() == pytest.approx(173, abs=5)
    assert column["mass"][y == 0].median() < 100
    three_prongs = column["tau_3_1"] / column["tau_2_1"]
    assert three_prongs[y == 1].nanmedian() < three_prongs[y == 0].nanmedian() - 0.2
    # tau_1 with beta = 2 is (mass / pT) ** 2, less a small share that the hadrons' own masses add.
    ratio = column["tau_1_2"] / (column["mass"] / column["pT"]) ** 2
    assert 0.85 < ratio.median() < 1
    assert column["tau_1_2"].max() < 0.8**2  # also for jets that lie across phi = 0


def test_digit_columns_and_sizes(digits):
    assert digits.num_rows == {"train": 3_500, "validation": 500}
    assert digits["train"].column_names == ["image", "label"]
    image = digits["train"][0]["image"]
    assert (image.mode, image.size) == ("L", (28, 28))


def test_digit_tensors_hold_the_pixels(digits):
    x, y = digit_tensors(digits["validation"])
    pixels, labels = read_sample("digits", "validation")
    assert (x.shape, x.dtype, y.dtype) == ((500, 1, 28, 28), torch.float32, torch.int64)
    np.testing.assert_allclose(x[:, 0], pixels / 255, atol=1e-7)
    assert y.tolist() == labels.tolist()


def test_digits_match_their_labels():
    (x, y), (valid_x, valid_y) = read_sample("digits", "train"), read_sample("digits", "validation")
    means = np.stack([x[y == digit].mean(0) for digit in range(10)])
    nearest = np.square(valid_x[:, None] - means).sum((2, 3)).argmin(1)
    assert (nearest == valid_y).mean() > 0.7
    assert means.sum((1, 2)).argmin() == 1  # the digit that takes the least ink


def test_splits_are_balanced_and_shuffled(sample):
    for split in sample[0].values():
        labels = np.array(split["label"][:])
        assert len(set(np.bincount(labels))) == 1
        assert set(labels[:100]) == set(labels)


@pytest.mark.parametrize("rows", [[7, 3, 3, 400], []])
def test_tensors_follow_a_selection_in_any_format(sample, rows):
    data, to_tensors = sample
    chosen = data["validation"].select(rows).with_format("torch", columns=["label"])
    for part, whole in zip(to_tensors(chosen), to_tensors(data["validation"]), strict=True):
        torch.testing.assert_close(part, whole[rows])


def test_changing_tensors_leaves_the_split_alone(sample):
    data, to_tensors = sample
    for tensor in to_tensors(data["validation"]):
        tensor.zero_()
    assert all(tensor.any() for tensor in to_tensors(data["validation"]))


def test_no_cache_files_even_after_map(sample):
    mapped = sample[0]["validation"].map(lambda label: {"odd": label % 2}, input_columns="label")
    assert mapped.cache_files == []


def test_wrong_arguments_are_named(jets, digits):
    with pytest.raises(TypeError, match=r'DatasetDict. Pass data\["train"\]'):
        jet_tensors(jets)
    with pytest.raises(ValueError, match="lacks the columns image"):
        digit_tensors(jets["train"])


def test_importing_loads_no_heavy_library():
    script = "import sys, torchlabs.data; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"datasets", "pandas", "pyarrow", "torch", "PIL"} & set(loaded)
