"""How far one structure is from another."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from . import _core
from ._display import ROWS_SHOWN, Rendered
from ._fit_summary import parsed
from ._pattern import Pattern
from ._structure_base import StructureLike


class Recovery(NamedTuple):
    """How many things were found, are true, and both. A share of nothing is None."""

    found: int
    true: int
    both: int
    precision: float | None
    recall: float | None


class Difference(NamedTuple):
    """How each graph joins two vertices: "->", "<-", "--" or "none"."""

    first: str
    second: str
    found: str
    true: str


@dataclass(frozen=True, repr=False)
class Distance(Rendered):
    """`shd`, the structural Hamming distance, counts the `differences`.

    `hyperedges` is None unless a graph has some. `unshared` vertices are in only one of the graphs.
    """

    shd: int
    adjacencies: Recovery
    arrows: Recovery
    hyperedges: Recovery | None
    differences: list[Difference]
    unshared: list[str]
    _text: str = field(compare=False)
    _html: str = field(compare=False)


def compare(
    found: StructureLike | Pattern, true: StructureLike | Pattern, *, as_written: bool = False
) -> Distance:
    """Compares two structures' Markov equivalence classes or, with `as_written`, the graphs."""
    document, text, html = _core.compare(found, true, bool(as_written), ROWS_SHOWN)
    facts = parsed(document)
    for key in ("adjacencies", "arrows", "hyperedges"):
        facts[key] = facts[key] and Recovery(**facts[key])
    facts["differences"] = [Difference(**pair) for pair in facts["differences"]]
    return Distance(**facts, _text=text, _html=html)
