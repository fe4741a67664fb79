"""What each group of `Hypergraph`'s methods builds on."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING, Self, TypeAlias

from . import _core

if TYPE_CHECKING:
    from ._model import Model


class StructureBase:
    """Holds the native structure. A class that adds methods declares `__slots__ = ()`."""

    __slots__ = ("_native",)
    _native: _core.Structure

    @classmethod
    def _of(cls, native: _core.Structure) -> Self:
        graph = object.__new__(cls)
        graph._native = native
        return graph


# Structure text, the name of a structure or model file, a Hypergraph or a Model.
StructureLike: TypeAlias = "str | PathLike[str] | StructureBase | Model"
