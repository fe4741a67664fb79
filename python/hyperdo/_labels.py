"""Names of variables and states, and the mappings that look them up."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._errors import InputError, UnknownKeyError

Path: TypeAlias = str | PathLike[str]
# A variable or a state, by name: 1, 1.0 and "1" are the same label.
Label: TypeAlias = Hashable
Labels: TypeAlias = Label | Iterable[Label]
# A category's states, or `float` for a measurement.
States: TypeAlias = list[str] | type[float]
Settings: TypeAlias = Mapping[Any, Label]
# For each variable, what to add to the log potential of some states, or to a measurement.
Shifts: TypeAlias = Mapping[Any, Mapping[Any, float] | tuple[Label, float] | float]
# A file, a new mechanism for each variable, or (tail, head, table) triples.
Policy: TypeAlias = Path | Mapping[Any, Any] | Iterable[tuple[Labels, Labels, Any]]
# Events to count: a state, or several, for each variable, tuple of variables or "all". Or else the
# measurements to add up.
Outcome: TypeAlias = Mapping[Any, Labels] | Labels
# For each variable, the probability of what was seen in each state, in order or by name.
Likelihoods: TypeAlias = Mapping[Any, Iterable[float] | Mapping[Any, float]]

if TYPE_CHECKING:
    from typing import TypedDict

    class Conditions(TypedDict, total=False):
        """The keywords that most questions share with `Model.query`."""

        given: Settings | None
        do: Settings | None
        shift: Shifts | None
        policy: Policy | None
        likelihood: Likelihoods | None
        memory_limit: float | None


class Variables(Mapping[str, States]):
    """A read-only dict from each of a model's variables to its states, or to `float`."""

    __slots__ = ("_model",)

    def __init__(self, model: _core.Model) -> None:
        self._model = model

    def __getitem__(self, name: Label) -> States:
        try:
            return self._model.states(name) or float
        except InputError as error:
            raise UnknownKeyError(*error.args) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self._model.variables())

    def __len__(self) -> int:
        return self._model.variable_count()

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __repr__(self) -> str:
        return repr(dict(self))


class Distribution(dict[str, float]):
    """A dict from each of a variable's states to its probability, which also takes 1 for "1"."""

    __slots__ = ("_answer", "_variable")
    _answer: _core.Marginals
    _variable: Label

    def __missing__(self, label: Label) -> float:
        try:
            state = self._answer.state(self._variable, label)
        except InputError as error:
            raise UnknownKeyError(*error.args) from None
        if not super().__contains__(state):
            raise UnknownKeyError(f"the state {state!r} was removed from this dict")
        return self[state]

    get = Mapping.get  # type: ignore[assignment]
    __contains__ = Mapping.__contains__

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)
