"""A tqdm bar that needs no widgets, follows the theme and stays in the saved notebook."""

from html import escape
from typing import Any

from IPython.display import DisplayHandle
from tqdm import tqdm


class Bar(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        self.output = DisplayHandle()
        super().__init__(*args, gui=True, mininterval=0.2, **options)
        if not self.disable:
            self.output.display(self._picture(), raw=True)

    def display(self, *_: Any, **__: Any) -> None:
        self.output.update(self._picture(), raw=True)

    def clear(self, *_: Any, **__: Any) -> None:
        """Printed text goes below the bar, so there is nothing to clear."""

    def close(self) -> None:
        if not self.disable:
            self.display()
        super().close()

    def _picture(self) -> dict[str, str]:
        layout = "{n_fmt}/{total_fmt} [{elapsed}<{remaining}{postfix}]"
        numbers = self.format_meter(**{**self.format_dict, "bar_format": layout})
        filled = f'value="{self.n}" max="{self.total}"' if self.total else ""
        bar = f'<progress {filled} style="width:18em;margin:0 1em"></progress>'
        return {
            "text/plain": f"{self.desc} {numbers}",
            "text/html": f"<div>{escape(self.desc)}{bar}{escape(numbers)}</div>",
        }
