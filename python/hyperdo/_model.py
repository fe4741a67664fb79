"""Models: building, changing, drawing and saving them. Their questions are in mixins."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._conversions import ConversionMethods
from ._counterfactual import CounterfactualMethods
from ._display import ROWS_SHOWN
from ._effect import EffectMethods
from ._errors import warn_of_losses
from ._fit_summary import FitSummary
from ._gaussian import Gaussian, Linear
from ._graph import Hypergraph
from ._independence import AxiomReport
from ._labels import Label, Labels, Likelihoods, Path, Policy, Settings, Shifts, States, Variables
from ._noisy import Noisy
from ._picture import Picture
from ._predict import PredictionMethods
from ._query import QueryMethods
from ._rank import RankingMethods
from ._report import ReportMethods
from ._sample import SamplingMethods
from ._structure_base import StructureLike

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._answers import Array


class Model(
    ConversionMethods,
    CounterfactualMethods,
    EffectMethods,
    PredictionMethods,
    QueryMethods,
    RankingMethods,
    ReportMethods,
    SamplingMethods,
):
    """A Bayesian hypergraph. Immutable, picklable and safe to share between threads.

    `variables` maps each name to its states. Each of `potentials` is (tail, head, table), and the
    table, flat or nested, is row-major over the tail and then the head. It need not be normalised.
    A `Noisy` can take a table's place.

    A measurement has `float` for its states, and a `Linear` or a `Gaussian` for a table. `cuts`
    maps each category whose states are bins to the values between them.
    """

    __module__ = "hyperdo"
    __slots__ = ("__weakref__", "_fit_summary", "_native")
    _fit_summary: FitSummary

    def __init__(
        self,
        variables: Mapping[Any, Iterable[Label] | type[float]],
        potentials: Iterable[tuple[Labels, Labels, ArrayLike | Noisy | Linear | Gaussian]] = (),
        *,
        cuts: Mapping[Any, Iterable[float]] | None = None,
    ) -> None:
        self._native = _core.make_model(variables, potentials, cuts)

    @classmethod
    def _of(cls, native: _core.Model) -> Model:
        model = object.__new__(cls)
        model._native = native
        return model

    @property
    def variables(self) -> Mapping[str, States]:
        """Each variable's states, in order, or `float` for a measurement."""
        return Variables(self._native)

    @property
    def cuts(self) -> dict[str, list[float]]:
        """The values between the bins, for each category that was a measurement."""
        names = enumerate(self._native.variables())
        return {name: cuts for i, name in names if (cuts := self._native.cuts(i))}

    @property
    def graph(self) -> Hypergraph:
        """The structure without the numbers."""
        return Hypergraph(self)

    @property
    def potentials(self) -> list[tuple[tuple[str, ...], tuple[str, ...], Array | Noisy | Gaussian]]:
        """Each hyperedge's tail, head and read-only table, which has an axis for each variable.

        A noisy mechanism has its `Noisy` instead, and a head of measurements its `Gaussian`.
        """
        sizes = {name: len(self._native.states(name)) for name in self.variables}

        def numbers(
            edge: int, tail: tuple[str, ...], head: tuple[str, ...]
        ) -> Array | Noisy | Gaussian:
            if isinstance(noisy := self._native.noisy(edge), Noisy):
                return noisy
            flat, shape = self._native.table(edge), [sizes[name] for name in tail + head]
            if sizes[head[0]]:
                return flat.reshape(shape)
            size, columns = len(head), shape.count(0)
            return Gaussian(
                flat[: size * size].reshape(size, size),
                flat[size * size : size * columns].reshape(size, columns - size),
                flat[size * columns :].reshape(*filter(None, shape), size),
                self._native.is_exact(edge),
            )

        return [
            (tail, head, numbers(edge, tail, head))
            for edge, (tail, head) in enumerate(self.graph.hyperedges)
        ]

    @property
    def fit_summary(self) -> FitSummary | None:
        """How the model was fitted to data; None if it was not."""
        if not hasattr(self, "_fit_summary") and _core.is_fitted(self._native):
            self._fit_summary = FitSummary(self._native)
        return getattr(self, "_fit_summary", None)

    def intervene(
        self,
        settings: Settings | None = None,
        *,
        shift: Shifts | None = None,
        policy: Policy | None = None,
    ) -> Model:
        """The model after do(settings), and after a `shift` and a `policy` as in `query`.

        A fitted one keeps its intervals and its gaps in the data.
        """
        return self._of(self._native.intervene(settings, shift, policy))

    def check(
        self,
        structure: StructureLike | None = None,
        *,
        tolerance: float | None = None,
        max_statements: int | None = None,
    ) -> AxiomReport:
        """Whether the model is Markov, minimal and faithful to `structure`, by default its own.

        A dependence up to `tolerance` (1e-13) counts as none. If the model is too large for an
        exhaustive check, about `max_statements` (2000) are computed for each axiom.
        """
        return AxiomReport._of(*_core.check(self._native, structure, tolerance, max_statements))

    def draw(
        self,
        *,
        bars: bool | Labels = False,
        given: Settings | None = None,
        do: Settings | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        likelihood: Likelihoods | None = None,
        compare: bool = False,
        around: Labels = None,
        radius: int = 1,
        hyperedges: bool = False,
        memory_limit: float | None = None,
    ) -> Picture:
        """`Hypergraph.draw`, with `query`'s marginals as `bars` in all variables or those named."""
        query = bars, do, given, likelihood, shift, policy, memory_limit
        options = around, radius, bool(compare), bool(hyperedges)
        return Picture(_core.draw_model(self._native, *query, *options))

    def load_evidence(
        self, path: Path, layout: Literal["single", "samples"] | None = None
    ) -> list[dict[str, str]]:
        """The records of a UAI evidence file, each ready for `given`.

        The file holds a "single" record, or a count and that many "samples". `layout` is needed
        only when both readings fit.
        """
        return _core.load_evidence(self._native, path, layout)

    def save(self, path: Path) -> None:
        """Writes the format that the extension names, with a FormatWarning for what that loses."""
        warn_of_losses(_core.save(self._native, path))

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_json, (_core.as_json(self._native),)

    def __repr__(self) -> str:
        variables, hyperedges = self._native.variable_count(), self._native.hyperedge_count()
        return f"<Model: variables {variables}, hyperedges {hyperedges}>"

    def __str__(self) -> str:
        return self._native.summary(ROWS_SHOWN)


def _from_json(text: str) -> Model:
    return Model._of(_core.from_json(text))


def load(path: Path) -> Model:
    """Reads a .json, .bif, .xdsl, .net, .xmlbif or .uai file, gzipped or not."""
    return Model._of(_core.load(path))
