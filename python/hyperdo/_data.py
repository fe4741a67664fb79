"""Tables of data, in files and frames, in the forms that the extension reads."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _core
from ._errors import InputError
from ._labels import Labels
from ._tables import is_frame

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import polars as pl
    from numpy.typing import NDArray

Data: TypeAlias = "str | os.PathLike[str] | pd.DataFrame | pl.DataFrame | Mapping[Any, Any]"
# How many bins every column of numbers gets; or by column, how many, or a list of cuts.
Bins: TypeAlias = "int | Mapping[Any, int | Iterable[float]] | None"
# The labels; for each row the position of one, or -1; and whether the labels are categories.
Coded: TypeAlias = "tuple[Sequence[object], NDArray[Any], bool]"

MISSING_CODE = 0xFFFF  # Also the most states that a column can have.
_FEW_NUMBERS = 128
_NUMERIC_OBJECTS = ("floating", "integer", "integer-na", "mixed-integer-float", "decimal")


def categorical(states: list[str], cells: bytes) -> Any:
    """A column from the extension's 16-bit codes."""
    import numpy as np
    import pandas as pd

    codes = np.frombuffer(cells, np.uint16).astype(np.int32)
    codes[codes == MISSING_CODE] = -1
    return pd.Categorical.from_codes(codes, pd.Index(states))


def is_dask_frame(data: object) -> bool:
    dask = sys.modules.get("dask.dataframe")
    return dask is not None and isinstance(data, dask.DataFrame)


def to_source(
    data: Data,
    *,
    separator: str | None = None,
    encoding: str | None = None,
    missing: Labels = (),
    bins: Bins = None,
) -> _core.DataSource:
    """A CSV file, a pandas or Polars frame, or a dict of columns. Nothing is read until used."""
    if bins is not None:
        source = to_source(data, separator=separator, encoding=encoding, missing=missing)
        return _core.binned_source(source, bins)
    if isinstance(data, str | bytes | os.PathLike):
        return _core.csv_source(data, separator, encoding, missing)
    if is_dask_frame(data):
        raise InputError(
            "this takes the rows one by one, so a Dask frame cannot be reduced to counts. Pass "
            "frame.compute(), or call it on each partition with frame.map_partitions"
        )
    table = _table(data)
    if table is None:
        raise InputError(
            "data must be a file's name, a pandas or Polars DataFrame or a dict of columns, "
            f"not {type(data).__name__}"
        )
    if separator is not None or encoding is not None:
        raise InputError("separator and encoding apply only to files; leave them out")
    return _core.frame_source(table, missing)


def coded_columns(rows: object) -> list[tuple[object, Sequence[object], NDArray[np.int64]]] | None:
    """Each column's name, labels and positions; None unless `rows` is a data frame."""
    table = None if isinstance(rows, Mapping) else _table(rows)
    if table is None:
        return None
    coded = zip(table.names, map(table.coded, range(len(table.names))), strict=True)
    return [(name, labels, at.astype("int64", copy=False)) for name, (labels, at, _) in coded]


class _Table:
    """What the extension asks of a table. Columns are converted only when asked for."""

    def __init__(self, names: Iterable[object], size: int, column: Callable[[int], Any]) -> None:
        self.names = list(names)
        self.size = size
        self._column = column

    def coded(self, position: int) -> Coded:
        import numpy as np

        try:
            column = self._column(position)
            labels, at, is_categorical = (_code_polars if _is_polars(column) else _code)(column)
        except TypeError as error:
            name = self.names[position]
            raise InputError(f"column {name!r} must hold names or numbers: {error}") from None
        return labels, np.ascontiguousarray(at), is_categorical

    def numbers(self, position: int) -> NDArray[np.float64] | None:
        """With NaN for missing cells. None unless the column has a numeric or boolean type."""
        return _floats(self._column(position), "biuf")

    def measurements(self, position: int) -> NDArray[np.float64] | None:
        """The same without booleans."""
        return _floats(self._column(position), "iuf")


def _floats(column: Any, kinds: str) -> NDArray[np.float64] | None:
    import numpy as np

    if _is_polars(column):
        if column.dtype.is_decimal():
            column = column.cast(float)
        if not (column.dtype.is_numeric() or column.dtype.to_python() is bool):
            return None
        column = column.to_numpy()
    if isinstance(column, np.ndarray) and column.dtype.kind == "O":
        return _boxed_floats(column)
    if column.dtype.kind not in kinds:
        return None
    if isinstance(column, np.ma.MaskedArray):
        column = np.ma.filled(column.astype(np.float64), np.nan)
    if not isinstance(column, np.ndarray):
        column = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.ascontiguousarray(column, dtype=np.float64)


def _boxed_floats(column: Any) -> NDArray[np.float64] | None:
    """For an array of Python objects, such as a list becomes."""
    import numpy as np
    import pandas as pd

    if pd.api.types.infer_dtype(column) not in _NUMERIC_OBJECTS:
        return None
    return np.where(pd.isna(column), np.nan, column).astype(np.float64)


def _is_polars(value: object, kind: str = "Series") -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(value, getattr(polars, kind))


def _table(data: Any) -> _Table | None:
    if is_frame(data):
        # The public way makes a series, which takes longer than counting a column.
        direct = getattr(data, "_get_column_array", None)
        return _Table(data.columns.tolist(), len(data), direct or (lambda i: data.iloc[:, i].array))
    if _is_polars(data, "DataFrame"):
        return _Table(data.columns, data.height, data.to_series)
    if not isinstance(data, Mapping):
        return None
    columns = list(data.values())
    for name, column in data.items():
        if isinstance(column, str | bytes | Mapping | set) or not hasattr(column, "__len__"):
            raise InputError(f"column {name!r} must be a list or an array of cells")
        if len(column) != len(columns[0]):
            raise InputError(
                f"column {name!r} has {len(column)} cells, but the first has {len(columns[0])}; "
                "write None for a missing cell"
            )
    return _Table(data, len(columns[0]) if columns else 0, lambda i: _as_array(columns[i]))


def _as_array(column: Any) -> Any:
    import numpy as np

    if _is_polars(column):
        return column
    if hasattr(column, "dtype") and getattr(column, "ndim", 0) == 1:
        is_plain = isinstance(column.dtype, np.dtype)
        return np.asanyarray(column) if is_plain else getattr(column, "array", column)
    return np.fromiter(column, dtype=object, count=len(column))


def _code(column: Any) -> Coded:
    """For a NumPy or pandas array."""
    import numpy as np
    import pandas as pd

    if isinstance(column, pd.Categorical):
        return _listed(column.categories), column.codes, True
    if isinstance(column, np.ma.MaskedArray):
        column = np.where(column.mask, np.array(None), column.data.astype(object))
    if isinstance(column, np.ndarray) and len(column) > 0:
        if not column.dtype.isnative:
            column = column.astype(column.dtype.newbyteorder())
        if column.dtype.kind == "b":
            return [False, True], column.view(np.int8), False
        if column.dtype.kind in "iu":
            # Small numbers are their own positions. Negative ones are large in this view.
            largest = int(column.view(f"u{column.itemsize}").max())
            if largest < _FEW_NUMBERS:
                return range(largest + 1), column.view(f"i{column.itemsize}"), False
    positions, labels = pd.factorize(column)
    return _listed(labels), positions, False


def _listed(labels: Any) -> list[object]:
    import numpy as np

    # As a Python float, NumPy's 32-bit 0.1 would be spelled 0.10000000149011612.
    return list(np.asarray(labels)) if labels.dtype.kind == "f" else list(labels.tolist())


def _code_polars(column: pl.Series) -> Coded:
    import polars as pl

    if column.dtype.is_float() or (column.dtype.is_integer() and column.null_count() == 0):
        return _code(column.to_numpy())
    if column.dtype == pl.Boolean:
        return [False, True], column.cast(pl.Int8).fill_null(-1).to_numpy(), False
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary):
        raise TypeError(f"its type is {column.dtype}")
    if isinstance(column.dtype, pl.Enum):
        labels, is_categorical = column.dtype.categories, True
    else:  # A Polars Categorical has no order of its own.
        labels = column.unique(maintain_order=True).drop_nulls().cast(pl.String)
        column, is_categorical = column.cast(pl.String).cast(pl.Enum(labels)), False
    signed = pl.Int8 if len(labels) < _FEW_NUMBERS else pl.Int32
    positions = column.to_physical().cast(signed).fill_null(-1)
    return labels.to_list(), positions.to_numpy(), is_categorical
