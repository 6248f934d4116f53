"""Dropout masks, and how well a score separates signal from background."""

from collections.abc import Mapping
from typing import Any

from torchlabs.plots._style import BLUE, GREY, ORANGE, figure


def activations(batches: Mapping[str, Any]) -> None:
    """Draw (samples, units) tensors side by side, on one colour scale."""
    top = max(batch.max().item() for batch in batches.values())
    with figure(1, len(batches), size=(3 * len(batches), 2.2), sharey=True) as axes:
        for ax, (title, batch) in zip(axes, batches.items(), strict=True):
            image = ax.imshow(batch.detach().cpu(), cmap="Blues", vmin=0, vmax=top, aspect="auto")
            ax.set(title=title, xlabel="unit", xticks=[], yticks=[])
            ax.grid(False)
        axes[0].set_ylabel("sample")
        axes[0].figure.colorbar(image, ax=axes, pad=0.02)


def by_class(columns: Mapping[str, Any], labels: Any) -> None:
    """Draw a histogram of each named (N,) tensor, with QCD and top jets apart."""
    labels = labels.cpu()
    with figure(1, len(columns), squeeze=False) as axes:
        for ax, (name, values) in zip(axes.flat, columns.items(), strict=True):
            values = values.detach().cpu()
            span = (values.quantile(0.002).item(), values.quantile(0.998).item())
            for label, (kind, colour) in enumerate([("QCD", BLUE), ("top", ORANGE)]):
                ax.hist(
                    values[labels == label].numpy(), 50, span, color=colour, alpha=0.6, label=kind
                )
            ax.set(xlabel=name, ylabel="simulated jets")
            ax.legend()


def roc(curves: Mapping[str, tuple[Any, Any]]) -> None:
    """Draw each named (fpr, tpr) curve, and beside it the same points as background rejection."""
    with figure(1, 2) as (plain, rejection):
        plain.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="guessing")
        for name, rates in curves.items():
            fpr, tpr = (rate.cpu() for rate in rates)
            plain.plot(fpr, tpr, label=name)
            rejection.plot(tpr[fpr > 0], 1 / fpr[fpr > 0])
        plain.set(xlabel="false positive rate", ylabel="true positive rate", title="ROC curve")
        rejection.set(xlabel="true positive rate (efficiency)", ylabel="1 / false positive rate")
        rejection.set(yscale="log", title="Background rejection")
        plain.legend()
