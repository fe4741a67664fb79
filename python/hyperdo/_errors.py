"""The package's exceptions and warnings."""

import warnings
from collections.abc import Iterable


class Error(Exception):
    """The base of all errors. A message says what is wrong, where, and what to do about it."""

    __module__ = "hyperdo"


class InputError(Error, ValueError):
    """A file, a model or an argument is wrong."""

    __module__ = "hyperdo"


class NoAnswerError(Error):
    """The question is well formed but has no answer, as when the evidence is impossible."""

    __module__ = "hyperdo"


class LimitError(Error):
    """The work would pass a limit of memory or size, and was refused."""

    __module__ = "hyperdo"


class UnknownKeyError(InputError, KeyError):
    """A look-up in one of the package's mappings failed."""

    __module__ = "hyperdo"
    __str__ = Exception.__str__  # KeyError's would quote the message.


class ConvergenceWarning(UserWarning):
    """A fit stopped before it converged."""

    __module__ = "hyperdo"


class FormatWarning(UserWarning):
    """A model or a structure was saved or converted to a form that does not keep all of it."""

    __module__ = "hyperdo"


def warn_of_losses(notices: Iterable[str], depth: int = 1) -> None:
    """`depth` counts the package's own calls between the user and this one."""
    for notice in notices:
        warnings.warn(notice, FormatWarning, stacklevel=depth + 2)
