"""Values against steps or epochs."""

from collections.abc import Mapping, Sequence
from typing import Any

from torchlabs.plots._style import figure

FEW_POINTS = 30
NOISY_POINTS = 100


def curves(
    series: Mapping[str, Any] | Sequence[Any],
    *,
    xlabel: str = "step",
    ylabel: str = "loss",
    title: str = "",
    log_y: bool = False,
    smooth: bool = False,
    ax: Any = None,
) -> None:
    """Draw a line for each named series, or for one bare list.

    A series is a list or tensor of values at 1, 2, 3, ..., or a dict from x to value.
    `smooth` draws a long series faintly, under its running mean.
    """
    if ax is None:
        with figure() as ax:
            options: dict[str, Any] = {"title": title, "log_y": log_y, "smooth": smooth, "ax": ax}
            return curves(series, xlabel=xlabel, ylabel=ylabel, **options)
    named = series if isinstance(series, Mapping) else {ylabel: series}
    for name, values in named.items():
        points = values if isinstance(values, Mapping) else dict(enumerate(values, start=1))
        ys = [y.item() if hasattr(y, "item") else y for y in points.values()]
        _draw(ax, name, list(points), ys, smooth)
    ax.xaxis.get_major_locator().set_params(integer=True)
    ax.set(xlabel=xlabel, ylabel=ylabel, title=title, yscale="log" if log_y else "linear")
    if len(named) > 1:
        ax.legend()


def _draw(ax: Any, name: str, xs: list[float], ys: list[float], smooth: bool) -> None:
    import numpy as np

    if not smooth or len(ys) < NOISY_POINTS:
        ax.plot(xs, ys, label=name, marker="o" if len(ys) <= FEW_POINTS else "", markersize=4)
        return
    width = len(ys) // 25
    mean_xs, mean_ys = (np.convolve(one, np.ones(width) / width, "valid") for one in (xs, ys))
    (line,) = ax.plot(mean_xs, mean_ys, label=name, zorder=3)
    ax.plot(xs, ys, color=line.get_color(), alpha=0.25, linewidth=0.8)
