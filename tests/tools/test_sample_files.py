import runpy
from pathlib import Path

import numpy as np

from torchlabs.data.arrays import read_sample

write_sample = runpy.run_path(str(Path(__file__).parents[2] / "tools/sample_files.py"))[
    "write_sample"
]
LABELS = np.repeat([0, 1], [10, 30])


def written(autograder, seed):
    write_sample(autograder, "toy", np.arange(40), LABELS, {"train": 0.8, "heldout": 0.2}, seed)
    return (
        read_sample("toy", "train", autograder / "torchlabs/data"),
        read_sample("toy", "heldout", autograder / "graders/data"),
    )


def test_each_row_lands_once_with_its_label_and_classes_keep_their_shares(tmp_path):
    (rows, labels), (hidden_rows, hidden_labels) = written(tmp_path, seed=0)
    assert sorted([*rows, *hidden_rows]) == list(range(40))
    assert [*labels, *hidden_labels] == LABELS[[*rows, *hidden_rows]].tolist()
    assert np.bincount(hidden_labels).tolist() == [2, 6]
    assert labels.tolist() != sorted(labels)


def test_the_seed_decides_the_split(tmp_path):
    first, again, other = (written(tmp_path, seed)[0][0].tolist() for seed in (0, 0, 1))
    assert first == again != other
