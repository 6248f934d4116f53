"""Figures for the lab on softmax and logistic regression."""

from collections.abc import Callable, Mapping

import torch

from torchlabs.plots._style import BLUE, GREY, ORANGE, RED, figure


def scores_and_probabilities(scores: torch.Tensor) -> None:
    """One row of scores as given, stretched and shifted, each above its softmax."""
    variants = {"x": scores, "3 x": 3 * scores, "x + 4": scores + 4}
    classes = [str(index) for index in range(len(scores))]
    with figure(2, 3, size=(8, 3.8), sharex=True, sharey="row") as axes:
        for (above, below), (name, row) in zip(axes.T, variants.items(), strict=True):
            above.bar(classes, row, color=GREY)
            above.set(title=name)
            below.bar_label(below.bar(classes, row.softmax(0), color=BLUE), fmt="%.2f")
            below.set(xlabel="class", ylim=(0, 1.15))
        axes[0, 0].set(ylabel="score")
        axes[1, 0].set(ylabel="probability")


def where_it_works(offsets: torch.Tensor, results: Mapping[str, torch.Tensor]) -> None:
    """A probability against the offset of its row, shaded where it is not a number."""
    with figure(1, len(results), size=(9, 2.8), sharex=True, sharey=True, squeeze=False) as axes:
        for ax, (name, values) in zip(axes[0], results.items(), strict=True):
            ax.plot(offsets, values.detach(), color=BLUE)
            if (broken := ~values.isfinite()).any():
                ax.fill_between(offsets, 0, 1, broken, color=RED, alpha=0.15, label="nan or inf")
                ax.legend(loc="lower center")
            ax.set(title=name, xlabel="offset added to the row", ylim=(-0.03, 1.03))
        axes[0, 0].set(ylabel="probability")


def descent_paths(
    loss: Callable[[torch.Tensor, torch.Tensor], torch.Tensor],
    paths: Mapping[str, list[list[float]]],
) -> None:
    """Paths of (a, b) points over the contours of `loss(a, b)`."""
    a, b = torch.meshgrid(torch.linspace(-4.5, 1, 80), torch.linspace(-1.2, 1.2, 80), indexing="xy")
    with figure(size=(7, 3.4)) as ax:
        ax.contour(a, b, loss(a, b).sqrt(), levels=12, colors="0.85", linewidths=1)
        for name, path in paths.items():
            ax.plot(*zip(*path, strict=True), marker="o", markersize=4, label=name)
        ax.plot(0, 0, "k*", markersize=10, label="minimum")
        ax.set(xlabel="a", ylabel="b", title="Gradient descent in a narrow valley")
        ax.grid(False)
        ax.legend(loc="lower right")


def jet_histograms(columns: Mapping[str, torch.Tensor], labels: torch.Tensor) -> None:
    """Each named column's distribution, for QCD jets and for top jets."""
    with figure(1, len(columns), squeeze=False) as axes:
        for ax, (name, values) in zip(axes[0], columns.items(), strict=True):
            bins = torch.linspace(values.min().item(), values.max().item(), 41).tolist()
            for label, (kind, colour) in enumerate([("QCD", BLUE), ("top", ORANGE)]):
                ax.hist(values[labels == label].tolist(), bins, color=colour, alpha=0.6, label=kind)
            ax.set(xlabel=name)
        axes[0, 0].set(ylabel="simulated jets")
        axes[0, 0].legend()
