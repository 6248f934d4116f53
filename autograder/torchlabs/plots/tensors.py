"""Figures for the lab on tensors and autograd."""

from collections.abc import Callable, Mapping, Sequence

import torch
from torch import Tensor

from torchlabs.plots import BLUE, COLOURS, GREY, ORANGE, figure

Function = Callable[[Tensor], Tensor]


def matrix(values: Tensor, title: str) -> None:
    """A small matrix as coloured cells, each showing its number."""
    with figure(size=(5, 2.8)) as ax:
        reach = 1.5 * values.abs().max().item()
        ax.imshow(values, cmap="RdBu", vmin=-reach, vmax=reach)
        for row, numbers in enumerate(values.tolist()):
            for column, number in enumerate(numbers):
                ax.text(column, row, f"{number:g}", ha="center", va="center")
        ax.set(title=title, xlabel="dim 1", ylabel="dim 0", yticks=range(len(values)))
        ax.grid(False)


def points(x: Tensor, labels: Tensor, title: str, centres: Tensor | None = None) -> None:
    """Points in the plane, coloured by label."""
    with figure(size=(5, 4)) as ax:
        for label in labels.unique().long().tolist():
            ax.scatter(*x[labels == label].T, s=6, color=COLOURS[label], label=str(label))
        if centres is not None:
            ax.scatter(*centres.T, s=120, marker="X", color="black", edgecolor="white")
        ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$")
        ax.legend(markerscale=2)


def images(named: Mapping[str, Tensor]) -> None:
    """Colour images of shape (3, height, width), side by side."""
    with figure(1, len(named), size=(3.2 * len(named), 2.4), squeeze=False) as axes:
        for ax, (name, image) in zip(axes.flat, named.items(), strict=True):
            ax.imshow(image.permute(1, 2, 0))
            ax.set_title(name)
            ax.axis("off")


def outlines(named: Mapping[str, Tensor]) -> None:
    """Polygons given by their (N, 2) corners, side by side on one scale."""
    with figure(1, len(named), size=(9, 2.4), sharex=True, sharey=True, squeeze=False) as axes:
        for ax, (name, corners) in zip(axes.flat, named.items(), strict=True):
            ax.fill(*corners.T, color=BLUE)
            ax.set(title=name, aspect="equal")


def tangents(f: Function, at: Tensor, slopes: Tensor) -> None:
    """A function, with a short line of the given slope at each point."""
    x, reach = torch.linspace(-3, 3, 200), torch.tensor([[-0.3], [0.3]])
    with figure() as ax:
        ax.plot(x, f(x), color=GREY)
        ax.plot(at + reach, f(at) + reach * slopes, color=ORANGE, linewidth=2.5)
        ax.plot(at, f(at), "o", color=BLUE)
        ax.set(title="Slopes from autograd", xlabel="x", ylabel="f(x)")


def descents(f: Function, paths: Mapping[float, Sequence[float]]) -> None:
    """A function, with the positions visited from each starting point."""
    x = torch.linspace(-3.2, 3.2, 200)
    with figure() as ax:
        ax.plot(x, f(x), color=GREY)
        for start, path in paths.items():
            visited = torch.tensor(path)
            ax.plot(visited, f(visited), "o", markersize=5, label=f"from {start}")
        ax.set(title="Descent finds a nearby valley, not always the deepest")
        ax.set(xlabel="x", ylabel="f(x)")
        ax.legend()


def loss_by_label(loss_fn: Callable[[Tensor, Tensor], Tensor]) -> None:
    """One point's loss against its predicted probability, for each true label."""
    probs = torch.linspace(0.005, 0.995, 100)
    with figure() as ax:
        for label in (0, 1):
            losses = [loss_fn(p, torch.full_like(p, label)).item() for p in probs.split(1)]
            ax.plot(probs, losses, label=f"y = {label}")
        ax.set(title="Being sure and wrong is expensive", xlabel="p", ylabel="loss")
        ax.legend()


@torch.no_grad()
def boundary(predict: Function, x: Tensor, y: Tensor, title: str) -> None:
    """The probability of label 1 across the plane, under the labelled points."""
    from matplotlib.colors import LinearSegmentedColormap

    tints = LinearSegmentedColormap.from_list("labels", [COLOURS[0], "white", COLOURS[1]])
    side = torch.linspace(-4.5, 4.5, 120)
    probs = predict(torch.cartesian_prod(side, side).to(x.device)).reshape(120, 120).T.cpu()
    x, y = x.cpu(), y.cpu()
    with figure(size=(5.6, 4.2)) as ax:
        shades = ax.contourf(side, side, probs, torch.linspace(0, 1, 11), cmap=tints, alpha=0.35)
        ax.contour(side, side, probs, [0.5], colors="black", linewidths=1)
        for label in (0, 1):
            ax.scatter(*x[y == label].T, s=4, color=COLOURS[label])
        ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", xlim=(-4.5, 4.5), ylim=(-4.5, 4.5))
        ax.figure.colorbar(shades, label="probability of label 1")
