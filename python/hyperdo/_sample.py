"""Rows drawn from a model, and the feedback process of a component."""

from __future__ import annotations

import json
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from . import _core
from ._display import ROWS_SHOWN
from ._errors import InputError
from ._labels import Label, Labels, Policy, Settings, Shifts

if TYPE_CHECKING:
    from typing import Unpack

    import pandas as pd

    from ._labels import Conditions, Likelihoods, Path

    class Draws(Conditions, total=False):
        seed: int | None
        max_sweeps: int | None


Method: TypeAlias = Literal["exact", "sample"]
Distributions: TypeAlias = dict[str, dict[str, float]]

# pandas keeps the codes of fewer categories than this in one byte.
_FEW_STATES = 127


def sampling_for(
    method: Method, precision: float | None, seed: int | None, max_sweeps: int | None
) -> _core.SampleOptions | None:
    """None for the exact method."""
    if method == "sample":
        return _core.SampleOptions(precision, seed, max_sweeps)
    if method != "exact":
        raise InputError(f'method must be "exact" or "sample", not {method!r}')
    if precision is not None or seed is not None or max_sweeps is not None:
        raise InputError('precision, seed and max_sweeps are for sampling; add method="sample"')
    return None


def _draws(
    *,
    given: Settings | None = None,
    do: Settings | None = None,
    shift: Shifts | None = None,
    policy: Policy | None = None,
    likelihood: Likelihoods | None = None,
    seed: int | None = None,
    max_sweeps: int | None = None,
    memory_limit: float | None = None,
) -> tuple[tuple[Any, ...], _core.SampleOptions, float | None]:
    options = _core.SampleOptions(None, seed, max_sweeps)
    return (given, do, likelihood, shift, policy), options, memory_limit


def _warn_of_gaps(native: _core.RowRequest | _core.Feedback) -> None:
    if lines := native.warnings():
        warnings.warn("\n".join(lines), stacklevel=3)


class Feedback:
    """Trajectories of a component. It prints as a table, and is a chart in a notebook."""

    __module__ = "hyperdo"

    def __init__(self, native: _core.Feedback) -> None:
        self._native = native

    @cached_property
    def _parts(self) -> Any:
        return json.loads(self._native.json())

    @property
    def before(self) -> Distributions | None:
        """The members' marginals at the equilibrium without the intervention, if within reach."""
        marginals: Distributions | None = self._parts["before"]["marginals"]
        return marginals

    @property
    def after(self) -> Distributions | None:
        """The same under the intervention, if there is one."""
        marginals: Distributions | None = (self._parts["after"] or {}).get("marginals")
        return marginals

    def to_frame(self) -> pd.DataFrame:
        """The share of the runs at each step, from 0, with a column for each (variable, state)."""
        import pandas as pd

        shares = self._parts["shares"]
        frame = pd.DataFrame({(v, s): steps for v in shares for s, steps in shares[v].items()})
        return frame.rename_axis(index="step", columns=["variable", "state"])

    def paths(self) -> pd.DataFrame:
        """The members' states in each of the first 16 runs, indexed by run and step."""
        import pandas as pd

        runs = pd.concat(dict(enumerate(map(pd.DataFrame, self._parts["paths"]))))
        kinds = {v: pd.CategoricalDtype(list(each)) for v, each in self._parts["shares"].items()}
        return runs.astype(kinds).rename_axis(["run", "step"])

    @property
    def svg(self) -> str:
        """The chart of the shares, over dashed lines at the equilibria."""
        return self._native.svg()

    def save(self, path: Path) -> None:
        """Writes the chart to a .svg file, whole or not at all."""
        _core.save_svg(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return self._native.text(ROWS_SHOWN)


class SamplingMethods:
    """`Model`'s methods that draw at random."""

    __slots__ = ()
    _native: _core.Model

    def sample(
        self, rows: int = 1000, variables: Labels = None, **keywords: Unpack[Draws]
    ) -> pd.DataFrame:
        """A pandas frame of categoricals and floats, with a column for each of `variables` or all.

        `do`, `shift`, `policy`, `given` and `likelihood` are as in `query`. The same `seed` (0)
        gives the same rows. They are exact and independent if an elimination fits in
        `memory_limit`, and otherwise come from Gibbs sampling; `attrs["sampler"]` says which.

        Raises NoAnswerError if Gibbs chains have not mixed within `max_sweeps` (50,000).
        """
        import numpy as np
        import pandas as pd

        request = _core.RowRequest(self._native, rows, variables, *_draws(**keywords))
        names = request.variables()
        states = [tuple(self._native.states(name)) for name in names]
        code = np.dtype(np.int8 if all(len(each) < _FEW_STATES for each in states) else np.int32)
        request.require_room(code.itemsize)
        codes = np.empty((sum(map(bool, states)), request.rows()), code)
        values = np.empty((len(names) - len(codes), request.rows()))
        summary = request.fill(codes, values)
        _warn_of_gaps(request)
        kinds = {each: pd.CategoricalDtype(list(each)) for each in set(states)}
        categories, measurements = iter(codes), iter(values)
        columns = {
            name: pd.Categorical.from_codes(next(categories), dtype=kinds[each], validate=False)
            if each
            else next(measurements)
            for name, each in zip(names, states, strict=True)
        }
        frame = pd.DataFrame(columns, copy=False)
        frame.attrs.update(json.loads(summary))
        return frame

    def save_sample(
        self, path: Path, rows: int = 1000, variables: Labels = None, **keywords: Unpack[Draws]
    ) -> dict[str, Any]:
        """Streams `sample`'s rows to a CSV file, gzipped if it ends in .gz, and returns `attrs`."""
        request = _core.RowRequest(self._native, rows, variables, *_draws(**keywords))
        summary: dict[str, Any] = json.loads(request.save(path))
        _warn_of_gaps(request)
        return summary

    def feedback(
        self,
        member: Label,
        *,
        start: Settings | None = None,
        steps: int = 40,
        at: int | None = None,
        runs: int = 4000,
        **keywords: Unpack[Draws],
    ) -> Feedback:
        """Runs the process whose equilibrium is the chain component of `member`.

        Members begin in `start`, or in their first state, and each responds once in a step. Every
        run draws its parents, `given` evidence above the component. `do`, `shift` and `policy`
        hold from step `at`, by default the one after halfway.
        """
        conditions, *options = _draws(**keywords)
        arguments: Any = conditions, start, steps, at, runs, *options
        native = _core.feedback(self._native, member, *arguments)
        _warn_of_gaps(native)
        return Feedback(native)
