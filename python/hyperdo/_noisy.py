"""Noisy-OR and noisy-MAX mechanisms."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import TypeAlias

    from ._labels import Label

    Link: TypeAlias = float | Sequence[float]


class Noisy:
    """A noisy-OR or noisy-MAX mechanism, which takes the place of a table in a model or a policy.

    `links` maps each cause to its states that act, and each of those to the distribution of the
    effect when it acts alone. For an effect with two states, one number will do: the probability
    that it is on. `leak` is the same for all other causes together. `off` is the effect's state
    when nothing acts, its first or its last; the effect takes the strongest state that is drawn.

        Noisy({"flu": {"yes": 0.8}, "cold": {"yes": 0.3}}, off="no", leak=0.01)
    """

    __module__ = "hyperdo"

    def __init__(
        self, links: Mapping[Any, Mapping[Any, Link]], *, off: Label, leak: Link | None = None
    ) -> None:
        self.links = links
        self.off = off
        self.leak = leak

    def __repr__(self) -> str:
        return f"Noisy({self.links!r}, off={self.off!r}, leak={self.leak!r})"
