"""What the lab notebooks import: public checks, progress bars, plots and data."""

from torchlabs._devices import pick_device
from torchlabs._lab import Lab
from torchlabs._training import progress_bar, watch_training

__all__ = ["Lab", "pick_device", "progress_bar", "watch_training"]
