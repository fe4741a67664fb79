"""Graphs in which some directions are unknown."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import warn_of_losses
from ._labels import Label, Labels
from ._networkx import as_networkx
from ._picture import Picture

if TYPE_CHECKING:
    from ._graph import Hypergraph
    from ._labels import Path

_MOST_ROWS = 40


class Pattern:
    """A graph in which some directions are unknown, such as a CPDAG. Immutable.

    `arrows` and `undirected` are pairs of names. An undirected edge is not a line, which means
    mutual influence. A DAG extends the pattern if it directs those edges and adds no immorality.
    """

    __module__ = "hyperdo"
    __slots__ = ("_native",)

    def __init__(
        self,
        arrows: Iterable[tuple[Label, Label]] = (),
        undirected: Iterable[tuple[Label, Label]] = (),
        vertices: Labels = (),
    ) -> None:
        self._native = _core.make_pattern(arrows, undirected, vertices)

    @classmethod
    def _of(cls, native: _core.Pattern) -> Pattern:
        pattern = object.__new__(cls)
        pattern._native = native
        return pattern

    @classmethod
    def load(cls, path_or_text: Path) -> Pattern:
        """Reads text such as "pdag { a -> b; b -- c }", or a file of it."""
        return cls._of(_core.to_pattern(path_or_text))

    def to_text(self) -> str:
        """The text that `load` reads."""
        return _core.graph_text(self)

    def save(self, path: Path) -> None:
        """Writes that text, which `hyperdo fit` and `hyperdo effect` read too."""
        warn_of_losses(_core.save_graph(self, path))

    def to_networkx(self) -> Any:
        """A DiGraph in which an edge of the "kind" "undirected" goes both ways."""
        lines = getattr(self, "lines", ())  # What `learn` found may have them.
        return as_networkx(self.vertices, arrow=self.arrows, undirected=self.undirected, line=lines)

    @property
    def vertices(self) -> list[str]:
        """The vertices' names, in order."""
        return self._native.vertices()

    @property
    def arrows(self) -> list[tuple[str, str]]:
        """The edges whose direction is known."""
        return self._native.arrows()

    @property
    def undirected(self) -> list[tuple[str, str]]:
        """The edges whose direction is unknown."""
        return self._native.undirected()

    def is_extendable(self) -> bool:
        """Whether any DAG extends the pattern."""
        return self._native.is_extendable()

    def dag(self) -> Hypergraph:
        """One DAG that extends the pattern. Raises NoAnswerError if there is none."""
        from ._graph import Hypergraph

        return Hypergraph._of(self._native.dag())

    def apply_meek_rules(self) -> Pattern:
        """The pattern with every arrow that all its extensions have."""
        return self._of(self._native.apply_meek_rules())

    def count_dags(self) -> int:
        """How many DAGs extend the pattern. For a CPDAG this takes polynomial time."""
        from decimal import Decimal

        # `int` refuses a string of more than 4,300 digits.
        return int(Decimal(self._native.count_dags()))

    def dags(self) -> Iterator[Hypergraph]:
        """The DAGs that extend the pattern, each made when it is asked for."""
        from ._graph import Hypergraph

        lister = self._native.dags()
        while (native := lister.next()) is not None:
            yield Hypergraph._of(native)

    def draw(self, *, given: Labels = None, around: Labels = None, radius: int = 1) -> Picture:
        """A picture with the undirected edges dotted. The keywords are `Hypergraph.draw`'s."""
        return Picture(_core.draw_structure(self, None, given, around, radius, False, False))

    def _identity(self) -> tuple[frozenset[object], ...]:
        undirected = frozenset(map(frozenset, self.undirected))
        return frozenset(self.vertices), frozenset(self.arrows), undirected

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __reduce__(self) -> tuple[Any, ...]:
        return Pattern, (self.arrows, self.undirected, self.vertices)

    def __repr__(self) -> str:
        return f"Pattern: {self._native.text(_MOST_ROWS)}"
