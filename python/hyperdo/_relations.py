"""A structure's relations between vertices, and the structures that follow from it."""

from __future__ import annotations

from typing import NamedTuple, Self

from . import _core
from ._labels import Labels
from ._structure_base import StructureBase


class Uniformity(NamedTuple):
    """The sizes that all hyperedges share, each None if they differ."""

    scope: int | None
    tail: int | None
    head: int | None


class RelationMethods(StructureBase):
    """The relatives of a set are those of its members, less the set itself, in the vertices' order.

    The hidden cause of `t <-> y` is a vertex called "U_t_y".
    """

    __slots__ = ()

    def parents(self, vertices: Labels) -> list[str]:
        """The tails of the hyperedges into `vertices`."""
        return self._related("parents", vertices)

    def children(self, vertices: Labels) -> list[str]:
        """The heads of the hyperedges out of `vertices`."""
        return self._related("children", vertices)

    def neighbours(self, vertices: Labels) -> list[str]:
        """The co-heads: those that share a head, or a line, with one of `vertices`."""
        return self._related("neighbours", vertices)

    def co_tails(self, vertices: Labels) -> list[str]:
        """Those that share a tail with one of `vertices`."""
        return self._related("co_tails", vertices)

    def boundary(self, vertices: Labels) -> list[str]:
        """The parents and neighbours."""
        return self._related("boundary", vertices)

    def closure(self, vertices: Labels) -> list[str]:
        """`vertices` and their boundary."""
        return self._related("closure", vertices)

    def ancestors(self, vertices: Labels) -> list[str]:
        """Those that reach one of `vertices` along arrows and lines, and that it cannot reach."""
        return self._related("ancestors", vertices)

    def anterior(self, vertices: Labels) -> list[str]:
        """`vertices`, and all that reach them along arrows and lines."""
        return self._related("anterior", vertices)

    def descendants(self, vertices: Labels) -> list[str]:
        """Those that one of `vertices` reaches along arrows and lines, and that cannot reach it."""
        return self._related("descendants", vertices)

    def non_descendants(self, vertices: Labels) -> list[str]:
        """All but `vertices` and their descendants."""
        return self._related("non_descendants", vertices)

    def markov_blanket(self, vertices: Labels) -> list[str]:
        """The neighbours in the moral graph, which screen `vertices` from all others."""
        return self._related("markov_blanket", vertices)

    def shadow(self) -> Self:
        """The chain graph with an arrow from each tail to each head, and lines within heads."""
        return self._of(_core.derived(self._native, "shadow"))

    def canonical_hypergraph(self) -> Self:
        """The same structure with its arrows and lines written as hyperedges."""
        return self._of(_core.derived(self._native, "hypergraph"))

    def moral_graph(self) -> Self:
        """Lines between adjacent vertices, and between the parents of each component."""
        return self._of(_core.derived(self._native, "moral"))

    def canonical_dag(self) -> Self:
        """The DAG of the chain components, each named as in "c, d, e"."""
        return self._of(_core.derived(self._native, "components"))

    def maximal_hyperedges(self) -> Self:
        """The hypergraph without the hyperedges that lie in another."""
        return self._of(_core.derived(self._native, "maximal"))

    def undirected_hypergraph(self) -> Self:
        """The underlying undirected hypergraph: each hyperedge as one head with no tail."""
        return self._of(_core.derived(self._native, "undirected"))

    def latent_projection(self) -> Self:
        """The graph on the observed vertices, with `<->` for each hidden common cause."""
        return self._of(_core.derived(self._native, "projection"))

    def uniformity(self) -> Uniformity:
        """Of the statements as written: an arrow has sizes (1, 1), and a line (0, 2)."""
        return Uniformity(*_core.uniformity(self._native))

    def _related(self, relation: str, vertices: Labels) -> list[str]:
        return list(_core.related(self._native, relation, vertices))
