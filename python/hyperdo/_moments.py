"""What queries return about measurements."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from ._display import Rendered
from ._errors import UnknownKeyError
from ._support import DataGap, PlainGaps, data_gaps

if TYPE_CHECKING:
    import pandas as pd

    from ._answers import Array


class Moments(dict[str, float]):
    """A measurement's "mean" and "variance", which are attributes too."""

    __module__ = "hyperdo"
    __slots__ = ()

    @property
    def mean(self) -> float:
        """The expected value."""
        return self["mean"]

    @property
    def variance(self) -> float:
        """With what categories add to it."""
        return self["variance"]

    @property
    def sd(self) -> float:
        """The standard deviation."""
        return math.sqrt(self.variance)


class Mixture(Rendered, Mapping[str, Moments]):
    """The joint distribution of some measurements: `answer["z"].mean`, `answer.covariance`.

    It is a mixture of normals, with a part for each setting of the categories that move them.
    """

    __module__ = "hyperdo"

    def __init__(self, fields: Mapping[str, Any], gaps: PlainGaps) -> None:
        self._fields = fields
        self._gaps = gaps
        self._positions = {name: i for i, name in enumerate(self.targets)}
        self._text, self._html = fields["text"], fields["html"]

    @property
    def targets(self) -> tuple[str, ...]:
        """The variables, in the order of the rows and columns."""
        return tuple(self._fields["targets"])

    @property
    def log_evidence(self) -> float | None:
        """As for `Marginals`."""
        value: float | None = self._fields["log_evidence"]
        return value

    @property
    def data_gaps(self) -> list[DataGap] | None:
        """As for `Marginals`."""
        return data_gaps(self._gaps)

    @property
    def means(self) -> pd.Series[float]:
        """Of the whole mixture."""
        import pandas as pd

        return pd.Series(self._array("means")[0], self.targets, name="mean", copy=True)

    @property
    def covariance(self) -> pd.DataFrame:
        """Of the whole mixture."""
        return self._square(self.to_array())

    @property
    def covariance_within(self) -> pd.DataFrame:
        """Of each part; they differ in their means alone."""
        return self._square(self._array("covariances_within"))

    @property
    def correlation(self) -> pd.DataFrame:
        """Of the whole mixture; NaN for a variable that does not vary."""
        import numpy as np

        scales = np.sqrt(self.to_array().diagonal())
        with np.errstate(invalid="ignore"):
            return self._square(self.to_array() / np.outer(scales, scales))

    @property
    def parts(self) -> pd.DataFrame:
        """A row for each part, with its categories' states, its weight and its means."""
        import pandas as pd

        states = pd.DataFrame(self._fields["states"], columns=list(self._fields["categories"]))
        weights = pd.DataFrame({"weight": self._fields["weights"]})
        means = pd.DataFrame(self._array("part_means"), columns=list(self.targets), copy=True)
        return pd.concat([states, weights, means], axis=1)

    def to_array(self) -> Array:
        """The covariances, read-only."""
        return self._array("covariances")

    def to_frame(self) -> pd.DataFrame:
        """A row for each target, with its mean and then its covariances."""
        frame = self.covariance
        frame.insert(0, "mean", self.means, allow_duplicates=True)
        return frame

    def _array(self, field: str) -> Array:
        import numpy as np

        return np.frombuffer(self._fields[field], np.float64).reshape(-1, len(self))

    def _square(self, numbers: Array) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(numbers, list(self.targets), list(self.targets), copy=True)

    def __getitem__(self, name: object) -> Moments:
        i = self._positions.get(str(name))
        if i is None:
            raise UnknownKeyError(f"{name!r} is not a target of this query")
        mean, variance = self._array("means")[0, i], self.to_array()[i, i]
        return Moments(mean=float(mean), variance=float(variance))

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)
