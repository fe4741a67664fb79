"""What `effect` returns."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from ._display import Rendered
from ._support import DataGap, Interval, gaps_in

if TYPE_CHECKING:
    import pandas as pd


class Contrast(NamedTuple):
    """An expectation in two arms. A measure is None if it is undefined or infinite."""

    treated: float | None
    baseline: float | None
    difference: float | None
    ratio: float | None
    odds_ratio: float | None


class Orientation(NamedTuple):
    """The effect in those DAGs of a pattern that have these `arrows` at the treatment."""

    arrows: list[tuple[str, str]]
    effect: Contrast
    interval: Interval | None
    distribution: dict[str, list[float]] | None


@dataclass(frozen=True, repr=False)
class Effect(Rendered):
    """An outcome's expectation under the two interventions in `arms`, and how they compare.

    The ends of `interval` are `Contrast`s. `observed` is the same contrast if the states are merely
    seen. `distribution["treated"][k]` is the probability of a count of k, if that was asked for;
    "treated_lower" and the like hold the ends of its intervals.

    If it was sampled, `sampling["difference"]` has a standard_error, effective_size and r_hat, as
    does each other measure. If the outcome is `measured`, there is no ratio or odds ratio.

    If a pattern's DAGs disagree, `determined` is false and the five measures are None: see the
    lower and upper `range`, and the `orientations`.
    """

    treated: float | None
    baseline: float | None
    difference: float | None
    ratio: float | None
    odds_ratio: float | None
    interval: Interval | None
    observed: Contrast | None
    observed_interval: Interval | None
    distribution: dict[str, list[float]] | None
    determined: bool
    range: tuple[Contrast, Contrast]
    orientations: list[Orientation]
    outcome: str
    measured: bool
    arms: list[str]
    formulas: list[str]
    sampling: dict[str, dict[str, Any]] | None
    data_gaps: list[DataGap] | None
    notes: list[str]
    _text: str = field(compare=False)
    _html: str = field(compare=False)

    def to_frame(self) -> pd.DataFrame:
        """A row for each measure or, if the effect is undetermined, for each orientation."""
        import pandas as pd

        measures = 3 if self.measured else len(Contrast._fields)
        if not self.determined:
            index = ["; ".join(map(" -> ".join, each.arrows)) for each in self.orientations]
            effects = [each.effect for each in self.orientations]
            return pd.DataFrame(effects, index, dtype=float).iloc[:, :measures]
        columns: dict[str, Any] = {"causal": [getattr(self, name) for name in Contrast._fields]}
        if self.interval:
            columns |= {"lower": self.interval.lower, "upper": self.interval.upper}
        if self.sampling:
            for name in self.sampling["difference"]:
                columns[name] = [self.sampling[measure][name] for measure in Contrast._fields]
        if self.observed:
            columns["observed"] = self.observed
        return pd.DataFrame(columns, list(Contrast._fields), dtype=float).iloc[:measures]


def _contrast(numbers: dict[str, Any]) -> Contrast:
    return Contrast(*(numbers[name] for name in Contrast._fields))


def _ends(ends: dict[str, Any]) -> tuple[Contrast, Contrast]:
    return _contrast(ends["lower"]), _contrast(ends["upper"])


def effect_of(document: str, text: str, html: str) -> Effect:
    report = json.loads(document)
    level, resamples = report.pop("level"), report.pop("resamples")

    def interval(measured: dict[str, Any] | None) -> Interval | None:
        ends = measured and measured["interval"]
        return Interval(level, resamples, *_ends(ends)) if ends else None

    report |= {
        "interval": interval(report),
        "observed": report["observed"] and _contrast(report["observed"]),
        "observed_interval": interval(report["observed"]),
        "range": _ends(report["range"]),
        "orientations": [
            Orientation(
                [(a, b) for a, b in each["arrows"]],
                _contrast(each),
                interval(each),
                each["distribution"],
            )
            for each in report["orientations"]
        ],
        "data_gaps": gaps_in(report),
    }
    return Effect(**report, _text=text, _html=html)
