"""The independences that a structure implies."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

from . import _core
from ._independence import Independence, Route
from ._labels import Labels
from ._structure_base import StructureBase


class SeparationMethods(StructureBase):
    """Each set of vertices is a name or a collection of names. The sets must not overlap."""

    __slots__ = ()

    def separated(self, first: Labels, second: Labels, given: Labels = None) -> bool:
        """Whether the structure makes `first` independent of `second`, given `given`."""
        return _core.separated(self._native, first, second, given)

    def connecting_route(self, first: Labels, second: Labels, given: Labels = None) -> Route | None:
        """A route that `given` leaves open, or None if the sets are separated."""
        views = _core.connecting_route(self._native, first, second, given)
        return None if views is None else Route._of(*views)

    def minimal_separator(
        self,
        first: Labels,
        second: Labels,
        *,
        required: Labels = None,
        forbidden: Labels = None,
    ) -> tuple[str, ...] | None:
        """A separator with nothing to spare, which may be empty, or None if there is none.

        It holds all of `required`, none of `forbidden`, and no hidden vertex.
        """
        return _core.minimal_separator(self._native, first, second, required, forbidden)

    def markov_statements(
        self, kind: Literal["local", "pairwise"] = "local"
    ) -> Iterator[Independence]:
        """The statements of a Markov property, made one at a time."""
        statements = _core.markov_statements(self._native, kind)
        return map(Independence._make, iter(statements.next, None))
