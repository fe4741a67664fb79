"""Equivalence of structures, and the class of one."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple, Self

from . import _core
from ._errors import NoAnswerError
from ._labels import Labels
from ._pattern import Pattern
from ._structure_base import StructureBase, StructureLike

if TYPE_CHECKING:
    from ._graph import Hypergraph


class WitnessSeparation(NamedTuple):
    """`x` and `y` are separated by `given` in only one of two structures."""

    x: str
    y: str
    given: tuple[str, ...]
    holds_in: Literal["first", "second"]


class Witness(NamedTuple):
    """Something that only one of two structures has.

    `vertices` are a complex's path, or an edge's ends. A hyperedge also has `tail` and `head`, and
    an adjacency or a complex has a `separation`.
    """

    kind: Literal["vertex", "adjacency", "complex", "arrow", "line", "hyperedge"]
    only_in: Literal["first", "second"]
    vertices: tuple[str, ...]
    tail: tuple[str, ...] | None = None
    head: tuple[str, ...] | None = None
    separation: WitnessSeparation | None = None


class Equivalence:
    """True if two structures are equivalent. If they are not, `witness` says why."""

    __module__ = "hyperdo"
    __slots__ = ("_text", "witness")

    def __init__(self, text: str, record: str) -> None:
        import json

        self._text = text
        self.witness: Witness | None = None
        if found := json.loads(record)["witness"]:
            for key in found.keys() & {"vertices", "tail", "head"}:
                found[key] = tuple(found[key])
            if said := found.get("separation"):
                found["separation"] = WitnessSeparation(**said | {"given": tuple(said["given"])})
            self.witness = Witness(**found)

    def __bool__(self) -> bool:
        return self.witness is None

    def __eq__(self, other: object) -> bool:
        return bool(self) == (bool(other) if isinstance(other, Equivalence) else other)

    def __hash__(self) -> int:
        return hash(bool(self))

    def __repr__(self) -> str:
        return self._text


class EquivalenceMethods(StructureBase):
    """These match vertices by name, and raise InputError for `<->` and hidden vertices."""

    __slots__ = ()

    def markov_equivalent(self, other: StructureLike) -> Equivalence:
        """Whether the two structures have the same separations."""
        return Equivalence(*_core.markov_equivalent(self._native, other))

    def factorisation_equivalent(
        self, other: StructureLike, *, do: Labels = None, other_do: Labels = None
    ) -> Equivalence:
        """Whether the two are the same once each has lost its intervened vertices.

        `do` is set in this structure, and in `other` too unless `other_do` is given.
        """
        return Equivalence(*_core.factorisation_equivalent(self._native, other, do, other_do))

    def immoralities(self, limit: int | None = None) -> list[tuple[str, ...]]:
        """Each (a, v, b) with a -> v <- b and no edge between a and b, or the first `limit`."""
        return _core.immoralities(self._native, limit)

    def complexes(self, limit: int | None = None) -> list[tuple[str, ...]]:
        """Each path a -> v1 -- ... -- vk <- b with no other edge, or the first `limit`."""
        return _core.complexes(self._native, limit)

    def largest_chain_graph(self) -> Self:
        """The Markov equivalent chain graph with the most lines."""
        return self._of(_core.largest_chain_graph(self._native))

    def cpdag(self) -> Pattern:
        """The pattern of the Markov equivalent DAGs. Raises NoAnswerError if there are none."""
        native = _core.cpdag(self._native)
        if native is None:
            raise NoAnswerError(
                "no DAG is Markov equivalent to this structure, so it has no CPDAG; "
                "largest_chain_graph() stands for its class"
            )
        return Pattern._of(native)

    def count_dags(self) -> int:
        """How many DAGs are Markov equivalent to this structure, without listing them."""
        native = _core.cpdag(self._native)
        return 0 if native is None else Pattern._of(native).count_dags()

    def dags(self) -> Iterator[Hypergraph]:
        """The Markov equivalent DAGs, each made when it is asked for."""
        native = _core.cpdag(self._native)
        return iter(()) if native is None else Pattern._of(native).dags()
