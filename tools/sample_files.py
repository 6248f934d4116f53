"""Split a labelled sample, and write the students' part and the graders' part."""

from pathlib import Path

import numpy as np

AUTOGRADER = Path(__file__).resolve().parents[1] / "autograder"


def stratified_split(
    labels: np.ndarray, shares: dict[str, float], seed: int
) -> dict[str, np.ndarray]:
    """The shuffled row numbers of each part, which gets its share of every class."""
    generator = np.random.default_rng(seed)
    ends = np.cumsum(list(shares.values()))[:-1]
    classes = [generator.permutation(np.flatnonzero(labels == one)) for one in np.unique(labels)]
    pieces = [np.split(rows, np.rint(ends * len(rows)).astype(int)) for rows in classes]
    return {
        part: generator.permutation(np.concatenate(rows))
        for part, rows in zip(shares, zip(*pieces, strict=True), strict=True)
    }


def write_sample(
    autograder: Path,
    name: str,
    inputs: np.ndarray,
    labels: np.ndarray,
    shares: dict[str, float],
    seed: int,
) -> None:
    for part, rows in stratified_split(labels, shares, seed).items():
        folder = autograder / ("graders/data" if part == "heldout" else "torchlabs/data")
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / f"{name}_{part}.npz"
        np.savez_compressed(path, x=inputs[rows], y=labels[rows].astype(np.uint8))
        print(f"{path}: {len(rows):,} rows")
