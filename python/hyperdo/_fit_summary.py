"""What a fitted model says of its fit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    import pandas as pd

TERMS_SHOWN = 20


def parsed(text: str) -> dict[str, Any]:
    import json

    return dict(json.loads(text))


class FitSummary:
    """How a model was fitted. It prints as a table.

    The log-likelihood, deviance, AIC and BIC are at maximum likelihood, whatever the prior. Where
    one is None, `notes` says why; they also say what the fit assumes.
    """

    __module__ = "hyperdo"

    rows: float
    incomplete_rows: float
    missing_cells: float
    interventional_rows: float
    log_likelihood: float | None
    free_parameters: int
    deviance: float | None
    """Against the saturated joint table, with a mean in each cell and any covariance."""
    df: int | None
    aic: float | None
    bic: float | None
    prior: float
    converged: bool
    em_iterations: int
    resamples: int
    seed: int
    hidden: list[str]
    regimes: list[dict[str, Any]]
    """Each intervention in the data: its settings under "do", and its "rows"."""
    notes: list[str]

    def __init__(self, model: _core.Model) -> None:
        self._model = model
        vars(self).update(parsed(_core.fit_figures_json(model)))

    @property
    def components(self) -> list[dict[str, Any]]:
        """Each component's variables, parents, method, convergence and gaps in the data."""
        return list(self.to_dict()["components"])

    @property
    def interactions(self) -> pd.DataFrame:
        """A row for each term: its name, order, states, estimate and standard_error.

        An estimate is a log odds, a log odds ratio or a difference of those, against each
        variable's first state. It is NaN where the data determine none.
        """
        import pandas as pd

        terms = self.to_dict()["interactions"]
        frame = pd.DataFrame(terms, columns=["term", "states", "estimate", "standard_error"])
        frame.insert(1, "order", [len(term["states"]) for term in terms])
        return frame.astype({"estimate": float, "standard_error": float}).set_index("term")

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row for each number of the Gaussian components, with its estimate and standard_error.

        "x -> y" is the change in y's mean for one unit of x, and "t=a -> y" for that state against
        the first, with y's other parents and its neighbours held fixed. "y -- z" is a partial
        correlation. An estimate is NaN where the data determine none.
        """
        import pandas as pd

        numbers = {"estimate": float, "standard_error": float}
        columns = ["term", "kind", "variable", "other", "states", *numbers]
        frame = pd.DataFrame(self.to_dict()["coefficients"], columns=columns)
        return frame.astype(numbers).set_index("term")

    @property
    def links(self) -> pd.DataFrame:
        """A row for each link of a noisy mechanism, with its probability and standard_error.

        That is the probability that the cause's state, acting alone, brings the effect to its
        state. The leak has no cause. A number is NaN where the data determine none.
        """
        import pandas as pd

        numbers = {"probability": float, "standard_error": float}
        columns = ["effect", "effect_state", "cause", "cause_state", *numbers]
        return pd.DataFrame(self.to_dict()["links"], columns=columns).astype(numbers)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as `hyperdo fit --json` prints it."""
        return parsed(_core.fit_json(self._model))

    def __reduce__(self) -> tuple[Any, ...]:
        from ._model import Model

        return getattr, (Model._of(self._model), "fit_summary")

    def __repr__(self) -> str:
        return _core.fit_text(self._model, TERMS_SHOWN)

    def _repr_html_(self) -> str:
        return _core.fit_html(self._model, TERMS_SHOWN)
