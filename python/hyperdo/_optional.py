"""Packages that only some calls need."""

from importlib import import_module
from typing import Any

from ._errors import Error


def optional(module: str) -> Any:
    """Imports a module, or says what to install."""
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        raise Error(
            f"this needs {package}, which cannot be imported ({error}); run: pip install {package}"
        ) from error
