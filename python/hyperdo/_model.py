"""Models, and the questions that they answer."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, overload

from . import _core
from ._answers import ROWS_SHOWN, Explanation, Joint, Marginals, RowMarginals
from ._counterfactual import CounterfactualMethods
from ._effect import EffectMethods
from ._errors import FormatWarning, InputError
from ._fit_summary import FitSummary
from ._graph import Hypergraph
from ._independence import AxiomReport
from ._labels import Label, Labels, Policy, Settings, Shifts, Variables
from ._noisy import Noisy
from ._picture import Picture
from ._predict import PredictionMethods
from ._rank import RankingMethods
from ._sample import Method, SamplingMethods, sampling_for
from ._structure_base import StructureLike
from ._tables import is_frame

if TYPE_CHECKING:
    from os import PathLike
    from typing import TypedDict, Unpack

    import pandas as pd
    from numpy.typing import ArrayLike

    from ._answers import Array

    Path: TypeAlias = str | PathLike[str]
    Likelihoods: TypeAlias = Mapping[Any, Iterable[float] | Mapping[Any, float]]

    class Conditions(TypedDict, total=False):
        given: Settings | None
        do: Settings | None
        shift: Shifts | None
        policy: Policy | None
        likelihood: Likelihoods | None
        interval: float | None
        method: Method
        precision: float | None
        seed: int | None
        max_sweeps: int | None
        memory_limit: float | None


_TWO_QUESTIONS = "joint and most_probable are different questions; ask one at a time"
_NOT_SAMPLED = 'method="sample" gives marginals or a joint; it takes no most_probable or interval'


class Cost(NamedTuple):
    """What a query would take: bytes at the peak, multiply-adds, and its largest table's size."""

    bytes: float
    operations: float
    largest_table: float


class Model(
    CounterfactualMethods, EffectMethods, PredictionMethods, RankingMethods, SamplingMethods
):
    """A Bayesian hypergraph. Immutable, picklable and safe to share between threads.

    `variables` maps each name to its states. Each of `potentials` is (tail, head, table), and the
    table, flat or nested, is row-major over the tail and then the head. It need not be normalised.
    A `Noisy` can take a table's place.
    """

    __module__ = "hyperdo"
    __slots__ = ("__weakref__", "_fit_summary", "_native")
    _fit_summary: FitSummary

    def __init__(
        self,
        variables: Mapping[Any, Iterable[Label]],
        potentials: Iterable[tuple[Labels, Labels, ArrayLike | Noisy]] = (),
    ) -> None:
        self._native = _core.make_model(variables, potentials)

    @classmethod
    def _of(cls, native: _core.Model) -> Model:
        model = object.__new__(cls)
        model._native = native
        return model

    @property
    def variables(self) -> Mapping[str, list[str]]:
        """Each variable's states, in order."""
        return Variables(self._native)

    @property
    def graph(self) -> Hypergraph:
        """The structure without the numbers."""
        return Hypergraph(self)

    @property
    def potentials(self) -> list[tuple[tuple[str, ...], tuple[str, ...], Array | Noisy]]:
        """Each hyperedge's tail, head and read-only table, which has an axis for each variable.

        A noisy mechanism has its `Noisy` instead.
        """
        sizes = {name: len(states) for name, states in self.variables.items()}

        def numbers(edge: int, scope: tuple[str, ...]) -> Array | Noisy:
            if isinstance(noisy := self._native.noisy(edge), Noisy):
                return noisy
            return self._native.table(edge).reshape([sizes[name] for name in scope])

        return [
            (tail, head, numbers(edge, tail + head))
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

    @overload
    def query(
        self,
        targets: Labels = None,
        *,
        joint: Literal[False] = False,
        most_probable: Literal[False] = False,
        **conditions: Unpack[Conditions],
    ) -> Marginals: ...

    @overload
    def query(
        self, targets: Labels = None, *, joint: Literal[True], **conditions: Unpack[Conditions]
    ) -> Joint: ...

    @overload
    def query(
        self,
        targets: Labels = None,
        *,
        most_probable: Literal[True],
        **conditions: Unpack[Conditions],
    ) -> Explanation: ...

    @overload
    def query(
        self,
        targets: Labels = None,
        *,
        joint: bool = False,
        most_probable: bool = False,
        **conditions: Unpack[Conditions],
    ) -> Marginals | Joint | Explanation: ...

    def query(
        self,
        targets: Labels = None,
        *,
        given: Settings | None = None,
        do: Settings | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        likelihood: Likelihoods | None = None,
        joint: bool = False,
        most_probable: bool = False,
        interval: float | None = None,
        method: Method = "exact",
        precision: float | None = None,
        seed: int | None = None,
        max_sweeps: int | None = None,
        memory_limit: float | None = None,
    ) -> Marginals | Joint | Explanation:
        """P(targets | do, given, likelihood). With no targets, every variable is one.

        `do` sets variables, and `given` is what is seen after that. `likelihood` is uncertain
        evidence: the probability of what was seen, for each state of a variable.

        `shift={"X": {"yes": -1.5}}` adds to a state's log potential. `policy` gives variables new
        mechanisms: `{"X": [0.75, 0.25]}`, or `{"X": ("Z", {"no": "yes", "yes": "no"})}` to read Z,
        or the name of a file.

        The answer is each target's distribution; with `joint`, their joint distribution; with
        `most_probable`, their most probable joint setting, other variables summed out.

        On a model fitted with `bootstrap`, `interval` is a level such as 0.95; see
        `answer.interval`. `answer.data_gaps` says where an answer has no data to rest on.

        The answer is exact unless `method` is "sample", which estimates it until no standard error
        passes `precision` (0.005); see `answer.sampling`, and `sample` for the other keywords.

        Raises NoAnswerError if the evidence is impossible, and LimitError, before any table is
        allocated, if the tables need more than `memory_limit` bytes.
        """
        if joint and most_probable:
            raise InputError(_TWO_QUESTIONS)
        request = _core.Request(
            self._native, targets, given, do, likelihood, shift, policy, memory_limit
        )
        if sampling := sampling_for(method, precision, seed, max_sweeps):
            if most_probable or interval is not None:
                raise InputError(_NOT_SAMPLED)
            if joint:
                table, errors = request.sampled_joint(sampling)
                return Joint(table, request)._with_sampling(errors)
            marginals, errors = request.sampled_marginals(sampling)
            return Marginals(marginals, request)._with_sampling(errors)
        answer: Marginals | Joint | Explanation
        if most_probable:
            answer = Explanation(request.most_probable(), request)
        elif joint:
            answer = Joint(request.joint(), request)
        else:
            answer = Marginals(request.marginals(), request)
        return answer if interval is None else answer._with_interval(request, interval)

    def query_rows(
        self,
        rows: pd.DataFrame | Iterable[Settings],
        targets: Labels = None,
        *,
        given: Settings | None = None,
        do: Settings | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        likelihood: Likelihoods | None = None,
        interval: float | None = None,
        memory_limit: float | None = None,
    ) -> RowMarginals:
        """`query` for each row of a data frame or list of dicts, whose cells add to `given`.

        A cell that is absent, None, NaN, NA or "" was not observed. Errors count rows from 1.
        """
        request = _core.Request(
            self._native, targets, given, do, likelihood, shift, policy, memory_limit
        )
        index = rows.index if is_frame(rows) else None
        answer = RowMarginals(request.marginals_by_row(rows), request, index)
        return answer if interval is None else answer._with_interval(request, interval)

    def log_evidence(
        self,
        given: Settings | None = None,
        *,
        do: Settings | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        likelihood: Likelihoods | None = None,
        memory_limit: float | None = None,
    ) -> float:
        """The natural log of the evidence's probability, with no marginals computed."""
        return _core.Request(
            self._native, None, given, do, likelihood, shift, policy, memory_limit
        ).log_evidence()

    def log_partition(
        self,
        given: Settings | None = None,
        *,
        likelihood: Likelihoods | None = None,
        memory_limit: float | None = None,
    ) -> float:
        """The natural log of a Markov network's sum over the settings that fit the evidence."""
        request = _core.Request(
            self._native, None, given, None, likelihood, None, None, memory_limit
        )
        return request.log_partition()

    def cost(
        self,
        targets: Labels = None,
        *,
        given: Settings | None = None,
        do: Settings | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        likelihood: Likelihoods | None = None,
        joint: bool = False,
        most_probable: bool = False,
        memory_limit: float | None = None,
    ) -> Cost:
        """What `query` would take with these arguments. Runs nothing, and is never refused."""
        if joint and most_probable:
            raise InputError(_TWO_QUESTIONS)
        question = _core.Question.JOINT if joint else _core.Question.MARGINALS
        request = _core.Request(
            self._native, targets, given, do, likelihood, shift, policy, memory_limit
        )
        return Cost(*request.cost(_core.Question.MOST_PROBABLE if most_probable else question))

    def check(
        self,
        structure: StructureLike | None = None,
        *,
        tolerance: float | None = None,
        most_statements: int | None = None,
    ) -> AxiomReport:
        """Whether the model is Markov, minimal and faithful to `structure`, by default its own.

        A dependence up to `tolerance` (1e-13) counts as none. If the model is too large for an
        exhaustive check, about `most_statements` (2000) are computed for each axiom.
        """
        return AxiomReport._of(*_core.check(self._native, structure, tolerance, most_statements))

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
        for notice in _core.save(self._native, path):
            warnings.warn(notice, FormatWarning, stacklevel=2)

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
    """Reads a .json, .bif or .uai file, gzipped or not."""
    return Model._of(_core.load(path))
