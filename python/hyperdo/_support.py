"""How far to trust a result: gaps in the data, intervals and sampling errors."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

PlainGaps: TypeAlias = list[tuple[list[str], float, list[tuple[str, str]], int | None]] | None


class DataGap(NamedTuple):
    """Variables whose parents or neighbours can, here, take states for which the fit had no rows.

    `probability` is that of all such states, and `example` is the likeliest. In a batch, `row` is
    the position of the row of evidence.
    """

    variables: tuple[str, ...]
    probability: float
    example: dict[str, str]
    row: int | None


def gaps_in(document: dict[str, Any]) -> list[DataGap] | None:
    """From the JSON of a result that is not a batch."""
    gaps = document.get("data_gaps", [])
    if gaps is None:
        return None
    return [DataGap(tuple(g["variables"]), g["probability"], g["example"], None) for g in gaps]


class Interval(NamedTuple):
    """Percentile bootstrap intervals. Each end is read like the answer: `lower["BP"]["LOW"]`."""

    level: float
    resamples: int
    lower: Any
    upper: Any


class Sampling(NamedTuple):
    """How precise a sampled answer is. The first three are dicts, read like the answer.

    `rows` were drawn. They are exact and independent unless `gibbs_variables` is positive.
    """

    standard_error: dict[Any, Any]
    effective_size: dict[Any, Any]
    r_hat: dict[Any, Any]
    rows: int
    gibbs_variables: int


def data_gaps(plain: PlainGaps) -> list[DataGap] | None:
    if plain is None:
        return None
    return [DataGap(tuple(names), p, dict(example), row) for names, p, example, row in plain]
