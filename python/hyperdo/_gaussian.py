"""The mechanisms of measurements."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._labels import Labels


@dataclass(frozen=True, eq=False)
class Linear:
    """One measurement as intercept + slopes · causes + normal noise, in a model or a policy.

    `slopes` maps each measurement that it reads to a number. `intercepts` is one number, or one
    for each setting of the categories that it reads: a list in order or, for one category, a dict
    by state. The `variance` may be 0. In a policy, `by` names those categories.

        Linear({"weight": 0.5}, intercepts=10, variance=4)
        Linear(intercepts={"no": 9, "yes": 5}, by="drug", variance=0)
    """

    __module__ = "hyperdo"

    slopes: Mapping[Any, float] | None = None
    intercepts: ArrayLike | Mapping[Any, float] | None = None
    variance: float = field(kw_only=True)
    by: Labels = field(default=None, kw_only=True)


@dataclass(frozen=True, eq=False)
class Gaussian:
    """The potential exp(-x'Kx/2 + x'(h + Bu)) on a head x of measurements, in place of a table.

    `precision` is K. `slopes` is B, with a row for each of x and a column for each measurement u
    in the tail. `intercepts` is h, with an axis for each category in the tail and then one for x.
    Each is zero if left out, and a component adds up those of its hyperedges. An `exact` head is
    one variable that equals its mean.

        Gaussian([[2, -1], [-1, 2]], slopes=[[0.5], [0]])
    """

    __module__ = "hyperdo"

    precision: ArrayLike | None = None
    slopes: ArrayLike | None = None
    intercepts: ArrayLike | None = None
    exact: bool = False
