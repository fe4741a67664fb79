"""Learning a structure from data."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core
from ._data import Bins, Data, to_source
from ._display import ROWS_SHOWN
from ._errors import InputError
from ._fit_summary import parsed
from ._labels import Label, Labels
from ._pattern import Pattern
from ._structure_base import StructureLike

if TYPE_CHECKING:
    import pandas as pd

# Structure text, a file of it or a graph; or pairs, which are arrows.
Edges: TypeAlias = "StructureLike | Pattern | Iterable[tuple[Label, Label] | str] | None"
# Text such as "a, b; c", a file of it, or lists of names.
Groups: TypeAlias = "str | PathLike[str] | Iterable[Labels] | None"


class Learned(Pattern):
    """What `learn` found. It prints as a table, and `fit`, `effect` and `compare` take it.

    Every edge is in `arrows`, `lines` or `undirected`. Vertices are sorted by name.
    """

    __module__ = "hyperdo"

    def __init__(
        self,
        pattern: Pattern,
        family: Literal["categorical", "gaussian"],
        graph: str,
        document: str,
        text: str,
        html: str,
    ) -> None:
        self._native = pattern._native
        self._family = family
        self._graph_text = graph
        self._document = document
        self._text = text
        self._html = html

    @cached_property
    def _facts(self) -> dict[str, Any]:
        return parsed(self._document)

    def _pairs(self, key: str) -> list[tuple[str, str]]:
        return [(first, second) for first, second in self._facts[key]]

    @property
    def kind(self) -> str:
        """One of "dag", "chain" and "hypergraph"."""
        return str(self._facts["kind"])

    @property
    def undirected(self) -> list[tuple[str, str]]:
        """The undecided edges: their direction is unknown, and they were not declared mutual."""
        return self._pairs("undirected")

    @property
    def lines(self) -> list[tuple[str, str]]:
        """The edges that `blocks`, `refine` or `mutual` declared to be mutual influence."""
        return self._pairs("lines")

    @property
    def complex_arrows(self) -> list[tuple[str, str]] | None:
        """The arrows of a chain graph's pattern; `arrows` are those of the largest chain graph."""
        return self._pairs("complex_arrows") if self.kind == "chain" else None

    @property
    def hyperedges(self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        """Each as (tail, head). Empty unless the kind is "hypergraph"."""
        return [(tuple(edge["tail"]), tuple(edge["head"])) for edge in self._facts["hyperedges"]]

    @property
    def rows(self) -> float:
        """How many rows were used: the sum of their weights."""
        return float(self._facts["rows"])

    @property
    def score(self) -> float | None:
        """The criterion's value, for a DAG found by score in complete rows with measurements."""
        score = self._facts["score"]
        return None if score is None else float(score)

    @property
    def cuts(self) -> dict[str, list[float]]:
        """For each variable in bins, the values between them. `fit` then uses the same ones."""
        return {name: list(map(float, cuts)) for name, cuts in self._facts["cuts"].items()}

    @property
    def conflicts(self) -> list[str]:
        """Where tests contradicted one another or the knowledge."""
        return list(self._facts["conflicts"])

    @property
    def notes(self) -> list[str]:
        """What else to know, such as columns that are constant or copy another."""
        return list(self._facts["notes"])

    @property
    def stability(self) -> pd.DataFrame:
        """For each pair that any resample joined, the share of resamples that did.

        `forward`, `backward` and `undirected` split that share; forward is first -> second.
        """
        columns = ["first", "second", "stability", "forward", "backward", "undirected"]
        return self._resampled("stability", columns)

    @property
    def hyperedge_stability(self) -> pd.DataFrame:
        """For each hyperedge that any resample had, the share of resamples that did."""
        frame = self._resampled("hyperedge_stability", ["tail", "head", "stability"])
        return frame.assign(tail=frame["tail"].map(tuple), head=frame["head"].map(tuple))

    def _resampled(self, key: str, columns: list[str]) -> pd.DataFrame:
        import pandas as pd

        if self._facts["resamples"] == 0:
            raise InputError("stability needs resamples; learn with bootstrap=100, for example")
        return pd.DataFrame(self._facts[key], columns=columns)

    def _identity(self) -> tuple[frozenset[object], ...]:
        beyond = frozenset([*self.lines, *self.hyperedges])
        return (*super()._identity(), beyond) if beyond else super()._identity()

    def __reduce__(self) -> tuple[Any, ...]:
        views = self._graph_text, self._document, self._text, self._html
        return Learned, (Pattern._of(self._native), self._family, *views)

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html


def learn(
    data: Data,
    kind: Literal["dag", "chain", "hypergraph"] = "dag",
    *,
    family: Literal["categorical", "gaussian"] = "categorical",
    bins: Bins = None,
    columns: Labels = None,
    ignore: Labels = None,
    require: Edges = None,
    forbid: Edges = None,
    tiers: Groups = None,
    blocks: Groups = None,
    mutual: bool = False,
    method: Literal["orders", "hc", "pc"] | None = None,
    criterion: Literal["sparse", "bic", "bdeu"] | None = None,
    sample_size: float | None = None,
    tabu: int | None = None,
    alpha: float | None = None,
    max_given: int | None = None,
    max_order: int | None = None,
    gamma: float | None = None,
    refine: StructureLike | None = None,
    weight: Label = None,
    intervened: Label = None,
    bootstrap: int = 0,
    seed: int = 0,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Labels = (),
) -> Learned:
    """Learns a structure from a table in a file or a frame. What it cannot orient stays undirected.

    The variables are `columns`, by default all but `ignore`, `weight` and `intervened`. In
    `require` and `forbid`, "a -> b" or ("a", "b") is that arrow, and "a -- b" any edge. No arrow
    points back through `tiers`, such as [["a", "b"], "c"]. `blocks` are tiers within which edges
    are mutual influence, and `mutual` declares that of every undirected edge.

    A DAG's `method` searches over orders (the default up to 250 variables or 1,000 measurements),
    climbs hills (the default past that) with `tabu` steps beyond a peak, or runs PC-stable. The
    first two take a `criterion`, and BDeu a `sample_size`. PC and chain graphs test at the level
    `alpha`, given at most `max_given` variables. A hypergraph takes `max_order`, the extended
    BIC's `gamma`, and a structure to `refine`.

    With `family="gaussian"`, columns of numbers are measurements, unless `bins` makes categories of
    them. Categories may then be parents of measurements, and never their children or neighbours.

    `bootstrap` resamples give each edge's `stability`. The rest are as for `fit`.
    """
    asked = locals()
    source = to_source(data, separator=separator, encoding=encoding, missing=missing, bins=bins)
    pattern, *views = _core.learn(source, asked, ROWS_SHOWN)
    return Learned(Pattern._of(pattern), family, *views)
