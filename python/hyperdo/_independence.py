"""Statements of independence, the routes that deny them, and checks of the causal axioms."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Independence(NamedTuple):
    """`first` is independent of `second`, given `given`."""

    first: tuple[str, ...]
    second: tuple[str, ...]
    given: tuple[str, ...]


class Junction(NamedTuple):
    """Where two arrows of a route meet. `opened_by` is the given vertex that opens a collision."""

    kind: Literal["chain", "fork", "collider", "complex"]
    vertices: tuple[str, ...]
    opened_by: str | None


@dataclass(frozen=True)
class Route:
    """An open route. `links[i]`, one of "->", "<-" and "--", follows `vertices[i]`."""

    vertices: tuple[str, ...]
    links: tuple[str, ...]
    junctions: tuple[Junction, ...]
    _text: str = field(compare=False)

    @classmethod
    def _of(cls, document: str, text: str) -> Route:
        route = json.loads(document)
        junctions = (
            Junction(each["kind"], tuple(each["vertices"]), each["opened_by"])
            for each in route["junctions"]
        )
        return cls(tuple(route["vertices"]), tuple(route["links"]), tuple(junctions), text)

    def __repr__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Axiom:
    """One axiom's verdict. `holds` is None if it is undecided or does not apply.

    When it fails, `statement` is the one at fault, and `dependence` runs from 0 to 1. For
    minimality, `edge` is one that can be removed, such as ("a", "->", "b").
    """

    holds: bool | None
    statement: Independence | None
    dependence: float | None
    edge: tuple[str, str, str] | None

    @classmethod
    def _of(cls, result: dict[str, Any]) -> Axiom:
        sets, edge = result["statement"], result["edge"]
        statement = sets and Independence(*(tuple(sets[key]) for key in Independence._fields))
        return cls(result["holds"], statement, result["dependence"], edge and tuple(edge))

    def __bool__(self) -> bool:
        return self.holds is True


@dataclass(frozen=True)
class AxiomReport:
    """The three axioms, with the numbers of statements computed and too large to compute."""

    markov: Axiom
    minimal: Axiom
    faithful: Axiom
    exhaustive: bool
    tested: int
    skipped: int
    tolerance: float
    summed_out: list[str]
    _text: str = field(compare=False)

    @classmethod
    def _of(cls, document: str, text: str) -> AxiomReport:
        report = json.loads(document)
        axioms = {name: Axiom._of(report[name]) for name in ("markov", "minimal", "faithful")}
        return cls(**report | axioms, _text=text)

    def __repr__(self) -> str:
        return self._text
