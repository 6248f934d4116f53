"""A tiny model that records how it is trained. It runs in the sandbox."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.optimizer import register_optimizer_step_post_hook


class Spy(nn.Module):
    """One linear map that records each call made with gradients on. It starts in eval mode."""

    def __init__(self, weight: Tensor, *, log_probabilities: bool) -> None:
        super().__init__()
        # A matrix and a vector, so that an optimizer given only one kind is noticed.
        self.rows, self.last_row = (
            nn.Parameter(weight[:-1].clone()),
            nn.Parameter(weight[-1].clone()),
        )
        self.part = nn.Identity()
        self.log_probabilities = log_probabilities
        self.calls: list[tuple[Tensor, Tensor, bool]] = []
        self.eval()

    def weight(self) -> Tensor:
        return torch.vstack([self.rows, self.last_row])

    def forward(self, x: Tensor) -> Tensor:
        x = x.flatten(1)
        scores = x @ self.weight()
        if torch.is_grad_enabled():
            training = self.training and self.part.training
            self.calls.append((x.detach().clone(), scores.detach(), training))
        return scores.log_softmax(-1) if self.log_probabilities else scores

    def watch(self, train: Callable[[Callable[[Any], None]], None]) -> dict[str, Any]:
        """Runs `train(on_step)`, and gives all that was seen."""
        losses, reported_after = [], []

        def on_step(loss: Any) -> None:
            losses.append(loss)
            reported_after.append(len(self.calls))

        with optimizer_settings() as settings:
            train(on_step)
        inputs, scores, modes = ([call[part] for call in self.calls] for part in range(3))
        return {
            "sizes": [len(batch) for batch in inputs],
            "inputs": torch.cat(inputs) if inputs else None,
            "scores": torch.cat(scores) if scores else None,
            "modes": modes,
            "final_mode": self.training or self.part.training,
            "weight": self.weight().detach(),
            "losses": losses,
            "reported_after": reported_after,
            "settings": settings,
        }


def _settings(group: dict[str, Any]) -> dict[str, Any]:
    named = {name: group.get(name) for name in ("eps", "weight_decay", "amsgrad")}
    return {**named, "lr": float(group["lr"]), "betas": tuple(group.get("betas", ()))}


@contextmanager
def optimizer_settings() -> Iterator[list[list[dict[str, Any]]]]:
    """A list that gains the settings of each parameter group at every optimizer step."""
    settings: list[list[dict[str, Any]]] = []

    def note(optimizer: torch.optim.Optimizer, *_: Any) -> None:
        settings.append([_settings(group) for group in optimizer.param_groups])

    with register_optimizer_step_post_hook(note):
        yield settings
