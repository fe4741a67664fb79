"""Pictures of structures and models."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core
from ._errors import Error

if TYPE_CHECKING:
    from ._labels import Path

MOST_VERTICES_UNASKED = 60
MOST_EDGES_UNASKED = 150


class Picture:
    """What `draw` returns. It shows itself in a notebook."""

    __module__ = "hyperdo"
    __slots__ = ("_native", "_svg")

    def __init__(self, native: _core.Picture) -> None:
        self._native = native
        self._svg: str | None = None

    @property
    def dot(self) -> str:
        """The picture in Graphviz's language."""
        return self._native.dot

    @property
    def svg(self) -> str:
        """The picture as Graphviz lays it out. Raises LimitError if it is too large."""
        if self._svg is None:
            self._svg = self._native.svg()
        return self._svg

    def save(self, path: Path) -> None:
        """Writes a .svg, .dot or .gv file, whole or not at all."""
        self._native.save(path)

    def _svg_if_small(self) -> str | None:
        """For objects that a notebook shows unasked, and as text if this is None."""
        native = self._native
        if not 0 < native.vertex_count <= MOST_VERTICES_UNASKED:
            return None
        try:
            return self.svg if native.edge_count <= MOST_EDGES_UNASKED else None
        except Error:
            return None

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Picture: vertices {self._native.vertex_count}, edges {self._native.edge_count}>"
