"""Structures without numbers."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from . import _core
from ._labels import Labels


class Hypergraph:
    """A directed acyclic hypergraph: each tail influences its head, whose members interact.

    `hyperedges` are pairs (tail, head). `vertices` fixes the vertices' order, and adds those that
    are in no hyperedge. Immutable. Order does not count when two hypergraphs are compared.
    """

    __module__ = "hyperdo"
    __slots__ = ("_native",)

    def __init__(self, hyperedges: Iterable[tuple[Labels, Labels]], vertices: Labels = ()) -> None:
        self._native = _core.make_hypergraph(hyperedges, vertices)

    @classmethod
    def _of(cls, native: _core.Hypergraph) -> Hypergraph:
        graph = object.__new__(cls)
        graph._native = native
        return graph

    @property
    def vertices(self) -> list[str]:
        """The vertices' names, in order."""
        return self._native.vertices()

    @property
    def hyperedges(self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Each hyperedge's tail and head."""
        return self._native.hyperedges()

    @property
    def components(self) -> list[tuple[str, ...]]:
        """The chain components, parents before children."""
        return self._native.components()

    def intervene(self, vertices: Labels) -> Hypergraph:
        """The hypergraph with `vertices` moved from every head to its tail."""
        return self._of(self._native.intervene(vertices))

    def factorisation(self) -> str:
        """How a distribution on this structure factorises, as a formula."""
        return self._native.factorisation()

    def _identity(self) -> tuple[frozenset[object], frozenset[object]]:
        edges = ((frozenset(tail), frozenset(head)) for tail, head in self.hyperedges)
        return frozenset(self.vertices), frozenset(edges)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hypergraph):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return Hypergraph, (self.hyperedges, self.vertices)

    def __repr__(self) -> str:
        vertices, hyperedges = self._native.vertex_count(), self._native.hyperedge_count()
        return f"<Hypergraph: vertices {vertices}, hyperedges {hyperedges}>"
