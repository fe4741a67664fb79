"""Fitting beyond one machine: counts from a Dask frame, and a bootstrap through an executor."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _core
from ._data import MISSING_CODE, Data, categorical, is_dask_frame, to_source
from ._errors import InputError
from ._graph import Hypergraph
from ._labels import Label
from ._model import Model
from ._pattern import Pattern
from ._progress import Bar
from ._structure_base import StructureLike

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import pandas as pd

# A name, its states, and each row's state as an unsigned 16-bit integer.
Column = tuple[str, list[str], bytes]

_FAN_IN = 8
_MOST_TASKS = 64
_FEWEST_RESAMPLES = 10  # In a task, which must first repeat the fit itself.


class Settings(NamedTuple):
    """The arguments of `_core.FitOptions`."""

    prior: float
    max_order: int | None
    weight: Label
    intervened: Label
    estimator: str = "auto"
    bootstrap: int = 0
    restarts: int = 10
    seed: int = 0
    max_iterations: int = 2000
    tolerance: float = 1e-7
    family: str = "categorical"


def _unused_name(names: Iterable[object]) -> str:
    taken = {str(name).strip().casefold() for name in names}
    name = "count"
    while name in taken:
        name += "_"
    return name


def _summed(parts: list[pd.DataFrame], total: str) -> pd.DataFrame:
    import pandas as pd

    rows = pd.concat(parts, ignore_index=True)
    keys = [name for name in rows.columns if name != total]
    counts = rows.groupby(keys, dropna=False, observed=True, sort=False)[total].sum().reset_index()
    # Such a column would bring every row back, only to be refused there.
    for name in keys if len(counts) > MISSING_CODE else ():
        if counts[name].nunique() > MISSING_CODE:
            raise InputError(
                f"column {name!r} has over {MISSING_CODE} distinct values, so it looks like "
                "measurements or ids, which cannot be counted. Group them in the Dask frame, or "
                "pass frame.compute() with bins or family='gaussian'"
            )
    return counts


def _counted(part: pd.DataFrame, keys: list[Any], weight: Any, total: str) -> pd.DataFrame:
    import numpy as np
    import pandas as pd

    weights = np.ones(len(part))
    if weight is not None:
        weights = pd.to_numeric(part[weight], errors="coerce").to_numpy(float, na_value=np.nan)
        # A sum would hide these.
        if (bad := ~np.isfinite(weights) | (weights < 0)).any():
            raise InputError(
                f"column {weight!r} has the weight {part[weight][bad].iloc[0]} at index "
                f"{part.index[bad][0]}; weights must be numbers, 0 or more"
            )
    return _summed([part[keys].assign(**{total: weights})], total)


def counts_of(
    frame: Any, structure: StructureLike | Pattern, weight: Label, intervened: Label
) -> tuple[dict[Any, Any], str]:
    """The distinct rows of the columns that the structure needs, and their column of counts.

    The other columns are blanks that keep their names and places, which the reader goes by.
    """
    import numpy as np
    from dask.delayed import delayed

    def named(labels: Iterable[object]) -> list[Any]:
        """Like the reader, which then has the last word, this overlooks letter case."""
        wanted = {str(label).strip().casefold() for label in labels if label is not None}
        return [name for name in frame.columns if str(name).strip().casefold() in wanted]

    graph = Hypergraph._of(_core.any_member(structure))
    if weight is not None and str(weight) in graph.vertices:
        raise InputError(f"{weight!r} is a variable of the structure, so it cannot hold weights")
    keys = named([*set(graph.vertices).difference(graph.hidden), intervened])
    weights = [weight] if weight in list(frame.columns) else named([weight])
    if not keys or (weight is not None and len(weights) != 1):
        lacking = f"one column named {weight!r}" if keys else "any column of the structure"
        raise InputError(f"the frame does not have {lacking}; it has {list(frame.columns)}")
    total = _unused_name([*frame.columns, *graph.vertices])
    parts = frame[list(dict.fromkeys(keys + weights))].to_delayed()
    parts = [delayed(_counted)(part, keys, next(iter(weights), None), total) for part in parts]
    while len(parts) > 1:
        groups = (parts[start : start + _FAN_IN] for start in range(0, len(parts), _FAN_IN))
        parts = [delayed(_summed)(group, total) for group in groups]
    counts = parts[0].compute()
    blank = np.zeros(len(counts), np.int8)
    return {name: counts.get(name, blank) for name in [*frame.columns, total]}, total


@contextmanager
def reduced(
    data: Data,
    structure: StructureLike | Pattern,
    weight: Label,
    intervened: Label,
    family: str = "categorical",
) -> Iterator[tuple[Data, Label]]:
    """The data and its column of weights; for a Dask frame, its counts."""
    if not is_dask_frame(data):
        yield data, weight
        return
    if family == "gaussian":
        raise InputError(
            "measurements cannot be reduced to counts on a cluster; pass the frame's .compute()"
        )
    counts = counts_of(data, structure, weight, intervened)
    try:
        yield counts
    except InputError as error:  # A row of the counts is no row of the frame.
        raise InputError(re.sub(r"^row \d+, ", "", str(error))) from None


def _fit_some(
    graph: Hypergraph, columns: list[Column], weights: bytes, settings: Settings, first: int
) -> Model:
    import numpy as np

    table: dict[str, Any] = {name: categorical(states, cells) for name, states, cells in columns}
    total = _unused_name(table)
    has_interventions = len(columns) > len(graph.vertices)
    table[total] = np.frombuffer(weights)
    own = settings._replace(weight=total, intervened=columns[-1][0] if has_interventions else None)
    return Model._of(_core.fit(graph, to_source(table), _core.FitOptions(*own), first, None)[0])


def resampler(
    executor: Executor, structure: StructureLike | Pattern, settings: Settings
) -> Callable[[list[Column], bytes], list[_core.Model]]:
    """What the extension calls with the distinct rows, to have the resamples fitted elsewhere."""
    if not callable(getattr(executor, "submit", None)):
        raise InputError(
            f"executor must be a concurrent.futures.Executor, not {type(executor).__name__}"
        )
    graph = Hypergraph._of(_core.any_member(structure))

    def resample(columns: list[Column], weights: bytes) -> list[_core.Model]:
        count = int(settings.bootstrap)
        size = max(_FEWEST_RESAMPLES, -(-count // _MOST_TASKS))
        futures, parts, bar = [], [], Bar()
        try:
            for first in range(0, count, size):
                some = settings._replace(bootstrap=min(size, count - first))
                futures.append(executor.submit(_fit_some, graph, columns, weights, some, first))
            for future in futures:
                parts.append(future.result()._native)
                bar.report("resampling", len(parts) / len(futures))
        except BaseException:
            for future in futures:
                future.cancel()
            raise
        finally:
            bar.close()
        return parts

    return resample
