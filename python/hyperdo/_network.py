"""Units in a network: spillover along ties and within groups."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from . import _core
from ._data import Bins, Data, categorical, to_source
from ._display import Rendered
from ._errors import UnknownKeyError
from ._fit_summary import parsed
from ._labels import Label, Labels, Settings
from ._model import Model
from ._tables import is_frame

if TYPE_CHECKING:
    import pandas as pd


def _source(data: Data | None, reading: Mapping[str, Any]) -> _core.DataSource | None:
    if data is None:
        return None
    if isinstance(data, str | bytes | os.PathLike):
        return to_source(data, **reading)
    return to_source(data, missing=reading["missing"], bins=reading.get("bins"))


def _as_ties(ties: Data | list[tuple[Label, Label]] | None, ends: Labels) -> Data | None:
    """Pairs, and a frame's two numbered columns, get names that cannot be taken for ids."""
    names = list(ends) if isinstance(ends, list | tuple) and len(ends) == 2 else ["from", "to"]
    if isinstance(ties, list) and all(isinstance(p, list | tuple) and len(p) == 2 for p in ties):
        return {name: [pair[i] for pair in ties] for i, name in enumerate(names)}
    table: Any = ties
    if ends is None and list(getattr(table, "columns", ())) == [0, 1]:
        table = table.set_axis(names, axis=1)
    return table  # type: ignore[no-any-return]


class NetworkEstimate(NamedTuple):
    """`error` is the Monte Carlo standard error; `lower` and `upper` come from the bootstrap."""

    estimate: float
    error: float
    lower: float | None
    upper: float | None


class NetworkEffects(Rendered, Mapping[str, NetworkEstimate]):
    """Estimates by name, such as "spillover". It prints as a table."""

    __module__ = "hyperdo"

    def __init__(self, native: _core.NetworkEffects) -> None:
        self._json, self._text, self._html = native.json(), native.text(), native.html()
        found = self.to_dict()
        self._estimates = {name: NetworkEstimate(**x) for name, x in found["estimates"].items()}
        self.draws: int = found["draws"]
        self.precise: bool = found["precise"]
        self.notes: list[str] = found["notes"]

    def __getitem__(self, name: str) -> NetworkEstimate:
        if name not in self._estimates:
            raise UnknownKeyError(f"there is no estimate {name!r}; there are {', '.join(self)}")
        return self._estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    def to_dict(self) -> dict[str, Any]:
        """As under "effects" in `hyperdo network --json`."""
        return parsed(self._json)

    def to_frame(self) -> pd.DataFrame:
        """A row for each estimate, with NaN for a bound that is absent."""
        import pandas as pd

        return pd.DataFrame(list(self.values()), index=list(self), dtype=float)


class Network:
    """A template laid over units and their ties, from `hd.network`. It prints its parameters."""

    __module__ = "hyperdo"

    def __init__(self, native: _core.Network, ends: Labels, reading: Mapping[str, Any]) -> None:
        self._native = native
        self._ends = ends
        self._reading = reading

    @property
    def parameters(self) -> pd.DataFrame:
        """A row for each term: estimate, lower, upper and given. What is undetermined is NaN."""
        import pandas as pd

        numbers = {"estimate": float, "lower": float, "upper": float}
        frame = pd.DataFrame(self.to_dict()["parameters"], columns=["term", *numbers, "given"])
        return frame.astype(numbers).set_index("term")

    @property
    def notes(self) -> list[str]:
        """What was dropped from the tables, and what the fit assumes."""
        return list(self.to_dict()["notes"])

    def effects(
        self,
        outcome: Settings,
        *,
        treatment: Settings | None = None,
        share: float | None = None,
        baseline: float | None = None,
        named: Labels = None,
        cut: Data | list[tuple[Label, Label]] | None = None,
        control: Label = None,
        precision: float = 0.001,
        max_draws: int | None = None,
        seed: int = 0,
    ) -> NetworkEffects:
        """Effects on the probability of `outcome`, such as {"ill": "yes"}, by simulation.

        With `share` alone: the direct, spillover and overall effects of giving each unit the
        `treatment` with that probability, against `baseline`, by default 0. With `named` ids, or a
        table of ties to `cut`: the effects of treating those units and cutting those ties.
        Untreated units take the treatment's other state, or `control`.

        Networks are drawn until twice the Monte Carlo error is within `precision`, or `max_draws`
        stops them. Raises NoAnswerError if the feedback does not mix, or the answer needs a
        parameter that the data do not determine.
        """
        source = _source(_as_ties(cut, self._ends), self._reading)
        return NetworkEffects(
            self._native.effects(
                outcome,
                treatment,
                control,
                share,
                baseline,
                named,
                source,
                precision,
                max_draws,
                seed,
            )
        )

    def sample(self, *, seed: int = 0) -> pd.DataFrame:
        """One simulated table of units, with their ids as its index."""
        import pandas as pd

        columns = {name: categorical(states, at) for name, states, at in self._native.sample(seed)}
        return pd.DataFrame(columns, index=pd.Index(self._native.ids(), name="id"))

    def model(self) -> Model:
        """The hypergraph over all units, with variables such as "ill[p17]" and tied parameters."""
        return Model._of(self._native.model())

    def to_dict(self) -> dict[str, Any]:
        """As `hyperdo network --json` prints it."""
        return parsed(self._native.json())

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        return self._native.html()


def network(
    template: str | os.PathLike[str],
    units: Data | None = None,
    ties: Data | list[tuple[Label, Label]] | None = None,
    *,
    groups: Data | None = None,
    id: Label = "id",
    ends: Labels = None,
    drop_unknown: bool = False,
    estimator: Literal["pseudo", "coding"] = "pseudo",
    bootstrap: int = 0,
    interval: float | None = None,
    seed: int = 0,
    bins: Bins = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Labels = (),
) -> Network:
    """Lays one unit's structure over a network, and fits the parameters that it gives no value.

    `template` is text or a file, such as "a, mean(a) -> y; mean(y) -- y". `units` has a row for
    each unit, with its `id` in a column or the index. `ties` has two columns of ids, or more if
    `ends` names those two, or is a list of pairs. Groups, as in "mean(y in household)", are a
    column of `units`, or of `groups`, which has a row for each membership. A tie of an unknown unit
    is an error unless `drop_unknown`.

    `interval` is a level such as 0.95, for intervals on the parameters and on every effect. They
    come from `bootstrap` networks (200) that are simulated and fitted again; `bootstrap` alone
    gives 95% intervals. `bins`, `separator`, `encoding` and `missing` are as for `fit`.
    """
    reading: dict[str, Any] = {"separator": separator, "encoding": encoding, "missing": missing}
    if is_frame(units) and id not in units.columns and id in units.index.names:
        units = units.reset_index()
    tables = _source(units, reading | {"bins": bins}), _source(_as_ties(ties, ends), reading)
    native = _core.network(
        template,
        *tables,
        _source(groups, reading),
        id,
        ends,
        bool(drop_unknown),
        estimator,
        bootstrap,
        interval,
        seed,
    )
    return Network(native, ends, reading)
