"""Whether observed data determine an effect, and by what formula."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from . import _core
from ._labels import Labels
from ._structure_base import StructureLike


class Hedge(NamedTuple):
    """The witness that an effect is not identified.

    `hidden_causes` connect `vertices`, which hold a treatment and all lead into `core`.
    """

    vertices: tuple[str, ...]
    core: tuple[str, ...]
    hidden_causes: tuple[str, ...]


@dataclass(frozen=True)
class SetCheck:
    """The verdict on an adjustment or front-door set. It is true if the set is valid."""

    set: tuple[str, ...]
    verdict: Literal["valid", "invalid", "unknown"]
    reason: str | None

    def __bool__(self) -> bool:
        return self.verdict == "valid"


@dataclass(frozen=True)
class Identification:
    """A formula, a hedge or, if the verdict is "unknown", neither. It is true if identified.

    `minimal` and `optimal` are adjustment sets: None if there is none, and () if the empty set
    serves. `restricted` says that the structure has hyperedges or hidden states, of which "not
    identified" takes no account.
    """

    verdict: Literal["identified", "not identified", "unknown"]
    do: tuple[str, ...]
    outcome: tuple[str, ...]
    given: tuple[str, ...]
    method: Literal["no_effect", "adjustment", "front_door", "truncation", "id", "idc"] | None
    formula: str | None
    latex: str | None
    hedge: Hedge | None
    restricted: bool
    minimal: tuple[str, ...] | None
    optimal: tuple[str, ...] | None
    forbidden: tuple[str, ...]
    front_door: tuple[str, ...] | None
    adjustment_check: SetCheck | None
    front_door_check: SetCheck | None
    sets: tuple[tuple[str, ...], ...] | None
    sets_truncated: bool
    _text: str = field(compare=False)

    @property
    def identified(self) -> bool:
        """Whether there is a formula. If not, `verdict` says whether none can exist."""
        return self.verdict == "identified"

    def __bool__(self) -> bool:
        return self.identified

    def __repr__(self) -> str:
        return self._text

    def _repr_latex_(self) -> str | None:
        """A notebook typesets a short formula, unless sets were asked about."""
        asked = (self.sets, self.adjustment_check, self.front_door_check)
        if self.latex is None or len(self.latex) > 4000 or asked != (None, None, None):
            return None
        return f"$${self.latex}$$"


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def identify(
    structure: StructureLike,
    *,
    do: Labels,
    outcome: Labels,
    given: Labels = None,
    adjust: Labels = None,
    front_door: Labels = None,
    sets: Literal["minimal", "all"] | None = None,
    limit: int = 100,
) -> Identification:
    """Whether the observed vertices determine p(outcome | do, given).

    `adjust` and `front_door` are sets to test, and `sets` lists at most `limit` adjustment sets.

        hd.identify("t -> m -> y; t <-> y", do=["t"], outcome=["y"]).formula
    """
    document, text = _core.identify(structure, do, outcome, given, adjust, front_door, sets, limit)
    fields = json.loads(document, object_hook=lambda it: {key: _frozen(it[key]) for key in it})
    parts = {"hedge": Hedge, "adjustment_check": SetCheck, "front_door_check": SetCheck}
    for key, kind in parts.items():
        if fields[key] is not None:
            fields[key] = kind(**fields[key])
    return Identification(**fields, _text=text)
