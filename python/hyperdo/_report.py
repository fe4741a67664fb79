"""One HTML page about a model."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from . import _core
from ._data import Data, to_source
from ._errors import InputError

if TYPE_CHECKING:
    from ._graph import Hypergraph
    from ._labels import Label, Labels, Outcome, Path, Settings


@dataclass(frozen=True, repr=False)
class Report:
    """What `Model.report` returns. `html` is the whole page, which shows itself in a notebook."""

    __module__ = "hyperdo"

    html: str
    _json: str = field(compare=False)

    def save(self, path: Path) -> None:
        """Writes a .html file, whole or not at all."""
        _core.save_page(self.html, path)

    def to_dict(self) -> dict[str, Any]:
        """The page's content at full precision, as `hyperdo report --json` prints it."""
        content: dict[str, Any] = json.loads(self._json)
        return content

    def __repr__(self) -> str:
        content = self.to_dict()
        lines = [*content["findings"], *content["defaults"], "save(path) writes the whole page."]
        return "\n".join(_core.printable(line) for line in lines)

    def _repr_html_(self) -> str:
        from html import escape

        # A frame keeps the page's style and script apart from the notebook's.
        return (
            '<iframe title="Causal report" sandbox="allow-scripts" '
            f'style="width:100%;height:720px;border:0" srcdoc="{escape(self.html)}"></iframe>'
        )


class ReportMethods:
    """`Model`'s method that writes everything up."""

    __slots__ = ()
    _native: _core.Model

    if TYPE_CHECKING:

        @property
        def graph(self) -> Hypergraph: ...

    def report(
        self,
        outcome: Outcome | None = None,
        treatment: Labels | Settings = None,
        *,
        versus: Settings | None = None,
        lowest: bool = False,
        title: str | None = None,
        interval: float | None = None,
        max_interventions: int | None = None,
        data: Data | None = None,
        alpha: float = 0.05,
        weight: Label = None,
        intervened: Label = None,
        separator: str | None = None,
        encoding: str | None = None,
        missing: Labels = (),
        memory_limit: float | None = None,
    ) -> Report:
        """A self-contained page: the hypergraph, the effect, the ranking, the fit and assumptions.

        `outcome`, `treatment`, `versus` and `interval` are as in `effect`, and `lowest` as in
        `rank`. By default the outcome is the variable furthest downstream, and the treatment is
        what moves it most. With `data`, the implied independences are tested as by `check`.

        The reader can choose an intervention on the page. A large model offers only those that
        matter most to the outcome, or `max_interventions` of them.
        """
        from ._cluster import reduced

        asked = SimpleNamespace(
            outcome=outcome,
            treatment=treatment,
            versus=versus,
            lowest=lowest,
            title=title,
            interval=interval,
            max_interventions=max_interventions,
            source=None,
            alpha=alpha,
            weight=weight,
            intervened=intervened,
            memory_limit=memory_limit,
        )
        if data is None:
            if any(each is not None for each in (weight, intervened, separator, encoding)):
                raise InputError("the options for reading a table need data")
            return Report(*_core.report(self._native, asked))
        with reduced(data, self.graph, weight, intervened) as (table, asked.weight):
            asked.source = to_source(table, separator=separator, encoding=encoding, missing=missing)
            return Report(*_core.report(self._native, asked))
