"""`Hypergraph`'s pictures."""

from __future__ import annotations

from . import _core
from ._labels import Labels
from ._picture import MOST_VERTICES_UNASKED, Picture
from ._structure_base import StructureBase


class DrawingMethods(StructureBase):
    __slots__ = ()

    def draw(
        self,
        *,
        do: Labels = None,
        given: Labels = None,
        compare: bool = False,
        around: Labels = None,
        radius: int = 1,
        hyperedges: bool = False,
    ) -> Picture:
        """A picture of the structure after `do`, with the `do` and `given` vertices marked.

        `compare` puts the structure before the intervention beside it. `around` keeps only what is
        within `radius` steps of those vertices. `hyperedges` draws a dot for every hyperedge, even
        where arrows and lines say the same.
        """
        options = around, radius, bool(compare), bool(hyperedges)
        return Picture(_core.draw_structure(self._native, do, given, *options))

    def _repr_svg_(self) -> str | None:
        if self._native.sizes()[0] > MOST_VERTICES_UNASKED:
            return None
        return self.draw()._svg_if_small()
