"""The frame that `Model.rank` returns. It is apart so that pandas is imported only when needed."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._errors import InputError
from ._optional import optional
from ._rank import Chart

_TEXT: Any = pd.Series([""]).dtype
# Then text need not pass through a Python string for each cell.
TEXT_IS_ARROW = getattr(_TEXT, "storage", None) == "pyarrow"


def _cells(column: bytes | tuple[bytes, bytes] | list[str]) -> Any:
    """From the bytes of doubles, Arrow's offsets and characters, or a list."""
    if isinstance(column, bytes):
        return np.frombuffer(column).copy()
    if isinstance(column, list):
        return column
    arrow = optional("pyarrow")
    count = len(column[0]) // 8 - 1
    texts = arrow.LargeStringArray.from_buffers(count, *map(arrow.py_buffer, column))
    return _TEXT.__from_arrow__(texts)


class Ranking(pd.DataFrame):
    """A pandas frame that can draw itself, also after it has been filtered or sorted."""

    @classmethod
    def _of(cls, columns: dict[str, Any], attrs: dict[Any, Any]) -> Ranking:
        frame = cls({name: _cells(column) for name, column in columns.items()}, copy=False)
        frame.attrs = attrs
        return frame

    @property
    def _constructor(self) -> type[Ranking]:
        return Ranking

    def _repr_html_(self) -> str | None:
        # A notebook would take the dollars in a name for mathematics.
        with pd.option_context("display.html.use_mathjax", False):
            return pd.DataFrame(self)._repr_html_()  # type: ignore[operator, no-any-return]

    def chart(self, top: int | None = None) -> Chart:
        """The change in each of the first `top` (25) rows as a bar, with its interval."""
        if not {"variable", "state", "change"} <= set(self.columns):
            raise InputError("a chart needs the columns variable, state and change; keep them")
        numbers = ["change", "change_lower", "change_upper", "first", "data_gap"]
        shown = self.reindex(columns=["variable", "state", *numbers])
        if "standard_error" in self.columns:
            shown["change_lower"] = self["change"] - 2 * self["standard_error"]
            shown["change_upper"] = self["change"] + 2 * self["standard_error"]
        rows = shown.itertuples(index=False)
        bars = [
            (str(variable), str(state), change, lower, upper, first, bool(gap > 0))
            for variable, state, change, lower, upper, first, gap in rows
        ]
        title, captions = self.attrs.get("title", "Change"), self.attrs.get("captions", [])
        return Chart(_core.ranking_svg(title, captions, bars, top))
