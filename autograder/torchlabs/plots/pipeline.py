"""Figures for the lab on splitting, scaling and batching data."""

from collections.abc import Mapping, Sequence

import torch

from torchlabs.plots._style import BLUE, ORANGE, figure


def held_out_rows(labels: Sequence[int], splits: Mapping[str, Sequence[int]]) -> None:
    """A strip of rows for each split, coloured by label, with the held-out ones in full colour."""
    colours = [(BLUE, ORANGE)[label] for label in labels]
    rows = range(len(labels))
    with figure(size=(9, 0.9 + 0.4 * len(splits))) as ax:
        for strip, held_out in enumerate(map(set, splits.values())):
            strengths = [1.0 if row in held_out else 0.15 for row in rows]
            ax.scatter(rows, [strip] * len(rows), c=colours, alpha=strengths, marker="s", s=55)
        ax.set_yticks(range(len(splits)), list(splits))
        ax.set(xlabel="row", ylim=(len(splits) - 0.5, -0.5), xlim=(-1, len(labels)))
        ax.set_title("Validation rows are solid; class 0 is blue and class 1 orange")
        ax.grid(False)


def column_ranges(names: Sequence[str], raw: torch.Tensor, scaled: torch.Tensor) -> None:
    """Each column's range, middle half and median, before and after scaling."""
    shares, places = torch.tensor([0, 0.25, 0.5, 0.75, 1]), range(len(names))
    with figure(2, 1, size=(9, 4.6), sharex=True) as axes:
        for ax, values in zip(axes, (raw, scaled), strict=True):
            low, lower, median, upper, high = values.float().quantile(shares, dim=0)
            ax.vlines(places, low, high, color=BLUE, linewidth=1, label="range")
            ax.vlines(places, lower, upper, color=BLUE, linewidth=6, label="middle half")
            ax.plot(places, median, "_", color=ORANGE, markersize=10, label="median")
        axes[0].set(yscale="log", ylim=(1e-5, 2e3), ylabel="raw", title="The training columns")
        axes[0].legend(ncols=3, loc="upper right")
        axes[1].set(ylabel="scaled")
        axes[1].set_xticks(places, names, rotation=60, ha="right", rotation_mode="anchor")


def padding(mask: torch.Tensor) -> None:
    """A (batch, slots) mask, with its real entries in colour."""
    with figure(size=(6.5, 2.4)) as ax:
        jets, slots = range(mask.shape[0]), range(mask.shape[1])
        ax.pcolormesh(slots, jets, mask.float(), cmap="Blues", vmin=-0.1, vmax=1.3, ec="white")
        ax.set(xlabel="particle slot", ylabel="jet", xticks=slots[::5], yticks=jets, aspect="equal")
        ax.grid(False)
        ax.set_title("The mask: real particles are dark, padding is pale")
        ax.invert_yaxis()
