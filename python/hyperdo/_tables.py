"""Users' arrays and data frames in the forms that the extension reads."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any, TypeGuard

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import NDArray


def as_array(table: Any) -> NDArray[np.float64] | None:
    """None unless `table` holds real numbers, and has no labels that would be ignored."""
    import numpy as np

    if hasattr(table, "items"):
        return None
    try:
        return None if np.iscomplexobj(table) else np.ascontiguousarray(table, dtype=np.float64)
    except (OverflowError, TypeError, ValueError):
        return None


def is_frame(value: object) -> TypeGuard[pd.DataFrame]:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)
