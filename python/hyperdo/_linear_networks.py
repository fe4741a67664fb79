"""Models of measurements to and from pgmpy's linear Gaussian networks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import InputError, warn_of_losses
from ._gaussian import Linear
from ._optional import optional

if TYPE_CHECKING:
    from ._model import Model


@dataclass
class _Equation:
    """Given all the others, precision * mean = intercept + the sum of weight * value."""

    precision: float = 0
    intercept: float = 0
    weights: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    is_exact: bool = False


def _equations(model: Model) -> dict[str, _Equation]:
    equations = {name: _Equation() for name in model.variables}
    term: Any
    for tail, head, term in model.potentials:
        for i, name in enumerate(head):
            own = equations[name]
            own.intercept += term.intercepts[i]
            own.is_exact |= term.exact
            for other, weight in zip(
                head + tail, [*-term.precision[i], *term.slopes[i]], strict=True
            ):
                own.weights[other] += weight
            own.precision -= own.weights.pop(name)
    return equations


def _direct_lines(equations: dict[str, _Equation]) -> None:
    """Integrates each variable, from the last, out of its earlier neighbours' equations."""
    for name, own in reversed(equations.items()):
        for other in own.weights:
            earlier = equations[other]
            if name not in earlier.weights:
                continue
            share = earlier.weights.pop(name) / own.precision
            earlier.intercept += share * own.intercept
            for cause, weight in own.weights.items():
                earlier.weights[cause] += share * weight
            earlier.precision -= earlier.weights.pop(other)


def _losses(model: Model) -> list[str]:
    """Refuses what would mislead."""
    for name, states in model.variables.items():
        if states is not float:
            raise InputError(
                f"pgmpy takes only categories or only measurements, and '{name}' is a category "
                "among measurements; leave it out, or fit the model with the measurements in bins"
            )
    if _core.graph_text(model) != _core.graph_text(model.graph):  # Only the first marks them.
        raise InputError("pgmpy would take undecided edges as causal; fit one DAG of your choice")
    model.means()  # Refuses a precision that is not positive definite, or a mean without data.
    losses = []
    if any(len(head) > 1 for _, head in model.graph.hyperedges):
        losses.append(
            "pgmpy has no lines between measurements, so they became arrows. The distribution is "
            "the same, but interventions on their ends differ"
        )
    if model.fit_summary is not None:
        losses.append("pgmpy drops the record of the fit: its summary and resamples")
    return losses


def to_linear_network(model: Model) -> Any:
    """With the model's distribution."""
    models, factors = optional("pgmpy.models"), optional("pgmpy.factors.continuous")
    warn_of_losses(_losses(model), depth=2)
    equations = _equations(model)
    _direct_lines(equations)
    network = models.LinearGaussianBayesianNetwork()
    network.add_nodes_from(list(equations))
    for name, own in equations.items():
        network.add_edges_from([(cause, name) for cause in own.weights])
        beta = [value / own.precision for value in (own.intercept, *own.weights.values())]
        deviation = 0.0 if own.is_exact else own.precision**-0.5
        network.add_cpds(factors.LinearGaussianCPD(name, beta, deviation, list(own.weights)))
    return network


def from_linear_network(cpds: Sequence[Any]) -> Model:
    """From a LinearGaussianCPD for each variable."""
    from ._model import Model

    def mechanism(cpd: Any) -> Linear:
        intercept, *slopes = map(float, cpd.beta)
        if len(slopes) != len(cpd.evidence):
            raise InputError(
                f"the beta of '{cpd.variable}' must be an intercept and a slope for each parent"
            )
        return Linear(dict(zip(cpd.evidence, slopes, strict=True)), intercept, variance=cpd.std**2)

    variables = {cpd.variable: float for cpd in cpds}
    return Model(variables, [(cpd.evidence, [cpd.variable], mechanism(cpd)) for cpd in cpds])
