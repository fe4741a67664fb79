"""The probabilities that a model gives."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple, overload

from . import _core
from ._answers import Explanation, Joint, Marginals, RowMarginals
from ._display import ROWS_SHOWN
from ._errors import InputError
from ._labels import Labels, Likelihoods, Policy, Settings, Shifts
from ._moments import Mixture
from ._sample import Method, sampling_for
from ._tables import is_frame

if TYPE_CHECKING:
    from typing import Unpack

    import pandas as pd

    from ._labels import Conditions

    class QueryKeywords(Conditions, total=False):
        interval: float | None
        method: Method
        precision: float | None
        seed: int | None
        max_sweeps: int | None


_TWO_QUESTIONS = "joint and most_probable are different questions; ask one at a time"
_NOT_SAMPLED = 'method="sample" gives marginals or a joint; it takes no most_probable or interval'
_EXACT_MIXTURE = 'the joint of measurements takes no interval or method="sample"; remove joint'


def _question(joint: bool, most_probable: bool) -> _core.Question:
    if joint and most_probable:
        raise InputError(_TWO_QUESTIONS)
    if most_probable:
        return _core.Question.MOST_PROBABLE
    return _core.Question.JOINT if joint else _core.Question.MARGINALS


class Cost(NamedTuple):
    """What a query would take: bytes at the peak, multiply-adds, and its largest table's size."""

    bytes: float
    operations: float
    largest_table: float


class QueryMethods:
    """`Model`'s methods that ask the engine for probabilities."""

    __slots__ = ()
    _native: _core.Model

    @overload
    def query(
        self,
        targets: Labels = None,
        *,
        joint: Literal[False] = False,
        most_probable: Literal[False] = False,
        **keywords: Unpack[QueryKeywords],
    ) -> Marginals: ...

    @overload
    def query(
        self, targets: Labels = None, *, joint: Literal[True], **keywords: Unpack[QueryKeywords]
    ) -> Joint | Mixture: ...

    @overload
    def query(
        self,
        targets: Labels = None,
        *,
        most_probable: Literal[True],
        **keywords: Unpack[QueryKeywords],
    ) -> Explanation: ...

    @overload
    def query(
        self,
        targets: Labels = None,
        *,
        joint: bool = False,
        most_probable: bool = False,
        **keywords: Unpack[QueryKeywords],
    ) -> Marginals | Joint | Mixture | Explanation: ...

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
    ) -> Marginals | Joint | Mixture | Explanation:
        """P(targets | do, given, likelihood). With no targets, every variable is one.

        `do` sets variables, and `given` is what is seen after that. `likelihood` is uncertain
        evidence: the probability of what was seen, for each state of a variable.

        `shift={"X": {"yes": -1.5}}` adds to a state's log potential. `policy` gives variables new
        mechanisms: `{"X": [0.75, 0.25]}`, or `{"X": ("Z", {"no": "yes", "yes": "no"})}` to read Z,
        or the name of a file.

        The answer is each target's distribution; with `joint`, their joint distribution; with
        `most_probable`, their most probable joint setting, other variables summed out.

        A measurement takes a number in `do`, `given` and `shift`, and a `Linear` in `policy`. Its
        answer has a `.mean` and a `.variance`, and the joint of measurements is a `Mixture`.

        On a model fitted with `bootstrap`, `interval` is a level such as 0.95; see
        `answer.interval`. `answer.data_gaps` says where an answer has no data to rest on.

        A variable that was hidden in the fit brings a warning, as its labels are arbitrary. With
        too many parameters for the data, it is refused, or left out when no targets are named.

        The answer is exact unless `method` is "sample", which estimates it until no standard error
        passes `precision` (0.005); see `answer.sampling`, and `sample` for the other keywords.

        Raises NoAnswerError if the evidence is impossible, and LimitError, before any table is
        allocated, if the tables need more than `memory_limit` bytes.
        """
        request = _core.Request(
            self._native, targets, given, do, likelihood, shift, policy, memory_limit
        )
        sampling = sampling_for(method, precision, seed, max_sweeps)
        if (joint or most_probable) and request.prepare(_question(joint, most_probable)) and joint:
            if sampling or interval is not None:
                raise InputError(_EXACT_MIXTURE)
            return Mixture(request.mixture(ROWS_SHOWN), request.gaps(None))
        if sampling:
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

    def means(
        self,
        targets: Labels = None,
        *,
        given: Settings | None = None,
        do: Settings | None = None,
        shift: Shifts | None = None,
        policy: Policy | None = None,
        likelihood: Likelihoods | None = None,
        memory_limit: float | None = None,
    ) -> dict[str, float]:
        """The means of measurements, by default all. For many, far quicker than `query`.

        It warns if the model's data do not support the answer.
        """
        request = _core.Request(
            self._native, targets, given, do, likelihood, shift, policy, memory_limit
        )
        means = request.means()
        if request.gaps(None):
            warnings.warn("No data support part of this answer; query says which", stacklevel=2)
        return means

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
        question = _question(joint, most_probable)
        request = _core.Request(
            self._native, targets, given, do, likelihood, shift, policy, memory_limit
        )
        request.prepare(question)
        return Cost(*request.cost(question))
