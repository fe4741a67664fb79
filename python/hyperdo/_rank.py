"""Where to intervene: every single intervention in order, and the best set."""

from __future__ import annotations

import json
import warnings
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from . import _core
from ._display import Rendered
from ._errors import InputError
from ._sample import Method, sampling_for
from ._support import DataGap, Interval, gaps_in

if TYPE_CHECKING:
    from ._labels import Labels, Likelihoods, Outcome, Path, Policy, Settings, Shifts
    from ._ranking_frame import Ranking

_NO_SAMPLED_INTERVAL = 'method="sample" takes no interval; leave it out'


@dataclass(frozen=True)
class Chart:
    """What `Ranking.chart` returns. It shows itself in a notebook."""

    __module__ = "hyperdo"

    svg: str = field(repr=False)

    def save(self, path: Path) -> None:
        """Writes a .svg file, whole or not at all."""
        _core.save_svg(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg


@dataclass(frozen=True, repr=False)
class BestSet(Rendered):
    """What `Model.best_set` returns.

    `members` maps each chosen variable to its state or value. Unless `exhaustive`, a better set may
    exist, and trying all takes `rankings_needed` rankings. `interval` is that of the change.
    """

    __module__ = "hyperdo"

    members: dict[str, str | float]
    expected: float
    change: float
    baseline: float
    exhaustive: bool
    rankings_needed: float
    interval: Interval | None
    data_gaps: list[DataGap] | None
    _text: str
    _html: str

    @classmethod
    def _of(cls, document: str, text: str, html: str) -> BestSet:
        found = json.loads(document)
        interval = found.get("interval")
        return cls(
            found["best"],
            float(found["expected"]),
            float(found["change"]),
            float(found["baseline"]),
            found["exhaustive"],
            float(found["rankings_needed"] or "inf"),
            interval
            and Interval(**interval, lower=found["change_lower"], upper=found["change_upper"]),
            gaps_in(found),
            text,
            html,
        )


class RankingMethods:
    """`Model`'s methods that choose interventions."""

    __slots__ = ()
    _native: _core.Model

    def rank(
        self,
        outcome: Outcome,
        candidates: Labels | Outcome = None,
        *,
        shift_by: float | None = None,
        lowest: bool = False,
        interval: float | None = None,
        given: Settings | None = None,
        do: Settings | None = None,
        likelihood: Likelihoods | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        memory_limit: float | None = None,
        method: Method = "exact",
        precision: float | None = None,
        seed: int | None = None,
        max_sweeps: int | None = None,
    ) -> Ranking:
        """Every single intervention by its effect, as a pandas frame with a `chart` method.

        `outcome` is the number of its events that occur: {"e": "yes"} is a probability, and
        {"all": 1} a sum score. `candidates` is some variables, or states written like an outcome.
        Each is set or, with `shift_by`, has that amount added to its log potential. The highest
        outcome comes first, or the `lowest`. `given`, `do` and the rest hold for every candidate.

        The outcome may also be a measurement, "y", or a list of them to add up. A measured
        candidate is set one standard deviation below and above its mean, or to the values in
        {"x": [0, 5]}, or is shifted in its own units. The column "value" then has that number.

        The columns are variable, state, expected and change, which is from `attrs["baseline"]`. A
        fit with resamples adds intervals at the level `interval` (0.95; False for none), and the
        share of resamples in which each candidate comes "first".

        `method="sample"` estimates each change as in `query`, and adds its standard_error,
        effective_size and r_hat.

        Warns of candidates that have no number, which get NaN and a "reason", and of answers that
        no data support, whose probability is in "data_gap".
        """
        from ._ranking_frame import TEXT_IS_ARROW, Ranking

        if sampling := sampling_for(method, precision, seed, max_sweeps):
            if interval:
                raise InputError(_NO_SAMPLED_INTERVAL)
            interval = False
        conditions = given, do, likelihood, shift, policy, memory_limit
        columns, baseline, title, captions, notices = _core.RankRequest(
            self._native, outcome, candidates, shift_by, bool(lowest), interval, *conditions
        ).ranking(sampling, TEXT_IS_ARROW)
        for notice in notices:
            warnings.warn(notice, stacklevel=2)
        return Ranking._of(columns, {"baseline": baseline, "title": title, "captions": captions})

    def best_set(
        self,
        outcome: Outcome,
        size: int,
        candidates: Labels | Outcome = None,
        *,
        shift_by: float | None = None,
        lowest: bool = False,
        max_rankings: int | None = None,
        interval: float | None = None,
        given: Settings | None = None,
        do: Settings | None = None,
        likelihood: Likelihoods | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        memory_limit: float | None = None,
    ) -> BestSet:
        """The best `size` of `rank`'s candidates to carry out together, on distinct variables.

        Every set is tried if that takes at most `max_rankings` (2500) rankings. Otherwise members
        are added greedily and swapped while that helps, and the result's `exhaustive` is False.
        """
        conditions = given, do, likelihood, shift, policy, memory_limit
        request = _core.RankRequest(
            self._native, outcome, candidates, shift_by, bool(lowest), interval, *conditions
        )
        return BestSet._of(*request.best(size, max_rankings))
