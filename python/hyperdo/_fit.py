"""Fitting a structure to data, and testing one fit against another."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import _core
from ._cluster import Settings, reduced, resampler
from ._data import Bins, Data, to_source
from ._errors import ConvergenceWarning, InputError
from ._family import family_for
from ._fit_summary import parsed
from ._labels import Label, Labels
from ._model import Model
from ._pattern import Pattern
from ._structure_base import StructureLike

if TYPE_CHECKING:
    from concurrent.futures import Executor


def fit(
    structure: StructureLike | Pattern,
    data: Data,
    *,
    family: Literal["categorical", "gaussian"] | None = None,
    bins: Bins = None,
    prior: float = 1,
    max_order: int | None = None,
    weight: Label = None,
    intervened: Label = None,
    estimator: Literal["auto", "exact", "pseudo"] = "auto",
    bootstrap: int = 0,
    executor: Executor | None = None,
    restarts: int = 10,
    seed: int = 0,
    max_iterations: int = 2000,
    tolerance: float = 1e-7,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Labels = (),
) -> Model:
    """Fits the structure's potentials to a table in a file or a frame; see `Model.fit_summary`.

    With `family="gaussian"`, columns of numbers without declared states are measurements, and are
    fitted by maximum likelihood. It is the default if the structure is a model with measurements,
    or was learned with that family. `bins` makes categories of such columns: a count for all, or
    by column a count or a list of cuts.

    `prior` is the weight of a weak prior on categories, in rows; 0 is maximum likelihood.
    `max_order` is the most variables in one interaction. `weight` names a column of counts, and
    `intervened` one that names each row's intervened variables. `bootstrap` resamples are fitted
    too, so that queries can have intervals. In the categorical family, an `executor` shares them
    out, and a Dask frame is reduced to counts where it is.

    For a pattern, such as `learn` finds, the model refuses interventions that depend on the
    undecided edges.

    Missing cells and hidden variables are handled by EM, which `max_iterations` and `tolerance`
    stop; with hidden variables it has `restarts` random starts. A fit that stops early gives a
    ConvergenceWarning. `separator`, `encoding` and `missing` say how to read the table.
    """
    family = family_for(structure, family)
    settings = Settings(
        prior,
        max_order,
        weight,
        intervened,
        estimator,
        bootstrap,
        restarts,
        seed,
        max_iterations,
        tolerance,
        family,
    )
    _core.FitOptions(*settings)  # Refuses a bad option before a cluster does any work.
    resample = None if executor is None else resampler(executor, structure, settings)
    with reduced(data, structure, weight, intervened, family) as (table, weights):
        source = to_source(
            table, separator=separator, encoding=encoding, missing=missing, bins=bins
        )
        options = _core.FitOptions(*settings._replace(weight=weights))
        native, converged = _core.fit(structure, source, options, 0, resample)
    if not converged:
        message = "the fit did not converge; raise max_iterations or the prior"
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return Model._of(native)


class LikelihoodRatio(NamedTuple):
    """A chi-squared test. A small `p_value` says that the data need the larger model's terms."""

    statistic: float
    df: int
    p_value: float
    log_p_value: float
    first_is_smaller: bool
    notes: list[str]


def likelihood_ratio(first: Model, second: Model) -> LikelihoodRatio:
    """Tests two nested models, in either order, that were fitted to the same data.

    Raises NoAnswerError where the test does not hold: with hidden variables or pseudo-likelihood,
    or before convergence.
    """
    for model in (first, second):
        if not isinstance(model, Model):
            raise InputError(f"give two models from hd.fit, not a {type(model).__name__}")
    return LikelihoodRatio(**parsed(_core.likelihood_ratio_json(first._native, second._native)))
