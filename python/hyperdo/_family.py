"""The family that a structure brings with it."""

from __future__ import annotations

import os
from typing import Literal, TypeAlias

from ._learn import Learned
from ._model import Model, load

Family: TypeAlias = Literal["categorical", "gaussian"]


def family_for(structure: object, family: Family | None) -> Family:
    """The one that was asked for, or else that of a model or of what `learn` found."""
    if family is not None:
        return family
    if isinstance(structure, Learned):
        return structure._family
    if isinstance(structure, str | os.PathLike):
        path = os.fsdecode(structure)
        if path.lower().endswith((".json", ".json.gz")) and os.path.isfile(path):
            structure = load(path)  # No other format holds measurements.
    is_measured = isinstance(structure, Model) and float in structure.variables.values()
    return "gaussian" if is_measured else "categorical"
