"""Structures without numbers."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _core
from ._drawing import DrawingMethods
from ._equivalence import EquivalenceMethods
from ._errors import warn_of_losses
from ._labels import Labels
from ._networkx import as_networkx
from ._relations import RelationMethods
from ._separation import SeparationMethods
from ._structure_base import StructureBase, StructureLike

Procedure: TypeAlias = Literal[
    "as-written", "graph", "hypergraph", "deletion", "shrinking", "regimes"
]


class Parameters(NamedTuple):
    """The numbers in all the tables, and the dimension of the model. Floats are rounded."""

    entries: int | float
    free: int | float


class Hypergraph(
    SeparationMethods,
    RelationMethods,
    DrawingMethods,
    EquivalenceMethods,
    StructureBase,
):
    """A directed acyclic hypergraph: each tail influences its head, whose members interact.

    `source` is structure text such as "a -> c; c -- d; a, b => e", a file of it, a model or its
    file, or pairs (tail, head). With pairs, `vertices` fixes the vertices' order, and adds those
    that are in no hyperedge. `str` gives the text back.

    Immutable. Two are equal if they have the same vertices, hyperedges and hidden causes, in any
    order.
    """

    __module__ = "hyperdo"
    __slots__ = ()

    def __init__(
        self, source: StructureLike | Iterable[tuple[Labels, Labels]], vertices: Labels = ()
    ) -> None:
        self._native = _core.make_structure(source, vertices)

    @property
    def vertices(self) -> list[str]:
        """The vertices' names, in order."""
        return self._native.vertices()

    @property
    def hyperedges(self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Each tail and head: the canonical ones of the arrows and lines, then the explicit."""
        return self._native.hyperedges()

    @property
    def arrows(self) -> list[tuple[str, str]]:
        """The arrows that were written with ->. Those of `shadow()` cover hyperedges too."""
        return self._native.arrows()

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The lines that were written with --, each a mutual influence."""
        return self._native.lines()

    @property
    def confounded(self) -> list[tuple[str, str]]:
        """The pairs with a hidden common cause, written with <->."""
        return self._native.confounded()

    @property
    def noisy(self) -> tuple[str, ...]:
        """The vertices with noisy-OR or noisy-MAX mechanisms."""
        return self._native.noisy()

    @property
    def hidden(self) -> list[str]:
        """The vertices that are declared hidden."""
        return list(self._native.hidden())

    @property
    def states(self) -> dict[str, list[str]]:
        """The states of the vertices that declare them."""
        return self._native.states()

    @property
    def components(self) -> list[tuple[str, ...]]:
        """The chain components, parents before children."""
        return self._native.components()

    def intervene(self, vertices: Labels, by: Procedure = "as-written") -> Hypergraph:
        """The structure after do(vertices).

        - "graph": in the shadow, their lines become arrows out of them, and arrows into them go.
        - "hypergraph": in the canonical hypergraph, they move from every head to its tail.
        - "as-written": the first for arrows and lines, and the second for explicit hyperedges.
        - "deletion", "shrinking": they are removed from the shadow, or from every hyperedge.
        - "regimes": each gets a new parent, such as "F_c", that says whether and how it is set.
        """
        return self._of(_core.intervene_structure(self._native, vertices, by))

    def factorisation(self, do: Labels = None, *, latex: bool = False) -> str:
        """How a distribution on this structure factorises, once the vertices `do` are set."""
        return _core.factorisation(self._native, do, bool(latex))

    def parameters(self, do: Labels = None) -> Parameters:
        """The counts once the vertices `do` are set. Without declared states a vertex is binary."""
        counts = _core.count_parameters(self._native, do)
        return Parameters(*(int(count) if count < 2**53 else count for count in counts))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes structure text, or dagitty's to a .dagitty file, and warns of any loss."""
        warn_of_losses(_core.save_graph(self._native, path))

    def to_networkx(self) -> Any:
        """The shadow as a DiGraph, a Graph if it has only lines, or a MultiDiGraph if it has <->.

        An edge's "kind" is "arrow", "line" or "confounded"; the last two go both ways. Nodes have
        their declared "states", and "hidden".
        """
        shadow = self.shadow()
        graph = as_networkx(
            self.vertices, arrow=shadow.arrows, line=shadow.lines, confounded=self.confounded
        )
        graph.add_nodes_from((name, {"states": states}) for name, states in self.states.items())
        graph.add_nodes_from(self.hidden, hidden=True)
        return graph

    def _identity(self) -> tuple[set[object], ...]:
        edges = ((frozenset(tail), frozenset(head)) for tail, head in self.hyperedges)
        pairs = map(frozenset, self.confounded)
        return set(self.vertices), set(edges), set(pairs), set(self.hidden), set(self.noisy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Hypergraph):
            return NotImplemented
        return str(self) == str(other) or self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(frozenset(self.vertices))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_text, (str(self),)

    def __str__(self) -> str:
        return self._native.text()

    def __repr__(self) -> str:
        kinds = ("vertices", "arrows", "lines", "hyperedges", "confounded pairs")
        sizes = zip(kinds, self._native.sizes(), strict=True)
        parts = (f"{kind} {size}" for kind, size in sizes if size or kind == "vertices")
        return f"<Hypergraph: {', '.join(parts)}>"


def _from_text(text: str) -> Hypergraph:
    return Hypergraph._of(_core.parse_structure(text))
