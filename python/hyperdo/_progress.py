"""The progress bar that the extension moves during long work."""

from __future__ import annotations

import sys
import time
from typing import Any

DELAY_SECONDS = 1.0

_shown: bool | None = None


def set_progress(shown: bool | None) -> None:
    """Shows or hides progress bars. With None, they show in a terminal or a notebook."""
    global _shown  # noqa: PLW0603
    _shown = shown


def _is_shown() -> bool:
    if _shown is not None:
        return _shown
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Bar:
    """Appears on standard error once the work has taken a while, and leaves nothing behind."""

    def __init__(self) -> None:
        self._due = time.monotonic() + DELAY_SECONDS
        self._stage = ""
        self._bar: Any = None

    def report(self, stage: str, fraction: float) -> None:
        if time.monotonic() < self._due or not _is_shown():
            return
        if self._bar is None or stage != self._stage:
            from tqdm import tqdm

            self.close()
            self._stage = stage
            layout = "{l_bar}{bar}| {remaining} left"
            self._bar = tqdm(
                desc=stage, total=1.0, initial=fraction, leave=False, bar_format=layout
            )
        self._bar.update(fraction - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
