"""How big an effect is, from a model or from data."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import _core
from ._data import Bins, Data, to_source
from ._display import ROWS_SHOWN
from ._effect_result import Effect, effect_of
from ._labels import Label, Labels, Outcome, Policy, Settings, Shifts
from ._pattern import Pattern
from ._sample import Method, sampling_for

if TYPE_CHECKING:
    from typing import Unpack

    from ._labels import Conditions, Likelihoods, Path
    from ._structure_base import StructureLike

    class EffectKeywords(Conditions, total=False):
        versus: Settings | None
        versus_shift: Shifts | None
        versus_policy: Policy | None
        distribution: bool
        interval: float | None


class _Asked(NamedTuple):
    """The question, as the extension reads it."""

    outcome: Outcome
    treatment: Labels | Settings = None
    do: Settings | None = None
    shift: Shifts | None = None
    policy: Policy | None = None
    versus: Settings | None = None
    versus_shift: Shifts | None = None
    versus_policy: Policy | None = None
    given: Settings | None = None
    likelihood: Likelihoods | None = None
    distribution: bool = False
    interval: float | None = None
    memory_limit: float | None = None
    sampling: _core.SampleOptions | None = None


class EffectMethods:
    """`Model`'s methods about an outcome."""

    __slots__ = ()
    _native: _core.Model

    def effect(
        self,
        outcome: Outcome,
        treatment: Labels | Settings = None,
        *,
        pattern: Pattern | Path | None = None,
        method: Method = "exact",
        precision: float | None = None,
        seed: int | None = None,
        max_sweeps: int | None = None,
        **keywords: Unpack[EffectKeywords],
    ) -> Effect:
        """The outcome's expectation under two interventions, beside the observed association.

        `outcome` is a state's probability, `{"y": "yes"}`, or a count: `{"a": 1, "b": 1}`,
        `{("a", "b"): 1}` or `{"all": 1}`. Or it is a measurement's mean, `"y"`, or a sum of them.

        `treatment="x"` compares x's second state with its first, and `{"x": "open"}` that one with
        the other; for a measurement it gives the effect of one unit. In general the treated arm is
        `do`, `shift` and `policy`, as in `query`, and the baseline is `versus`, `versus_shift` and
        `versus_policy`; by default nothing is done there.
        `given` and `likelihood` choose a subgroup. `distribution=True` adds that of the count.

        A model that was fitted with `bootstrap` gives intervals, at the level `interval` (0.95;
        False for none). The distribution has them only if `interval` is given.
        With a `pattern`, such as `model.graph.cpdag()`, the answer covers all of its DAGs.
        `method="sample"` estimates the effect as in `query`; the errors are in its `sampling`.
        """
        sampling = sampling_for(method, precision, seed, max_sweeps)
        asked = _Asked(outcome, treatment, **keywords, sampling=sampling)
        return effect_of(*_core.effect_in_model(self._native, pattern, asked, ROWS_SHOWN))

    def score_distribution(self, outcome: Outcome, **keywords: Unpack[Conditions]) -> list[float]:
        """Item k is the probability that exactly k of the outcome's events occur.

        It takes `query`'s `do`, `shift`, `policy`, `given`, `likelihood` and `memory_limit`, and
        warns if the model's data do not support the answer.
        """
        chances, has_gaps = _core.score_distribution(self._native, _Asked(outcome, **keywords))
        if has_gaps:
            warnings.warn(
                "No data support part of this answer; effect(..., distribution=True) says which",
                stacklevel=2,
            )
        return chances


def effect(
    structure: StructureLike | Pattern,
    data: Data,
    outcome: Outcome,
    treatment: Labels | Settings = None,
    *,
    family: Literal["categorical", "gaussian"] | None = None,
    bins: Bins = None,
    prior: float = 1,
    max_order: int | None = None,
    weight: Label = None,
    intervened: Label = None,
    bootstrap: int = 1000,
    seed: int = 0,
    method: Method = "exact",
    precision: float | None = None,
    max_sweeps: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Labels = (),
    **keywords: Unpack[EffectKeywords],
) -> Effect:
    """`Model.effect` from a structure or a pattern and a table, which is read as `fit` reads it.

    With `<->` or hidden variables, the formula that identifies the effect is evaluated on the data;
    NoAnswerError says why if there is none. For a pattern, the answer covers all of its DAGs.

    With `family="gaussian"`, columns of numbers are measurements. Hidden causes, or a measurement
    that acts on a category, are then dealt with by regression on an adjustment set.
    """
    from ._cluster import Settings as FitSettings
    from ._cluster import reduced
    from ._family import family_for

    family = family_for(structure, family)
    sampling = sampling_for(method, precision, seed if method == "sample" else None, max_sweeps)
    asked = _Asked(outcome, treatment, **keywords, sampling=sampling)
    with reduced(data, structure, weight, intervened, family) as (table, counts):
        source = to_source(
            table, separator=separator, encoding=encoding, missing=missing, bins=bins
        )
        settings = FitSettings(
            prior, max_order, counts, intervened, bootstrap=bootstrap, seed=seed, family=family
        )
        options = _core.FitOptions(*settings)
        return effect_of(*_core.effect_in_data(structure, source, options, asked, ROWS_SHOWN))
