"""The threads that one query may use."""

from . import _core


def set_threads(count: int) -> None:
    """Caps the library's threads in this process; 0 means every core. Results do not change."""
    _core.set_threads(count)


def threads() -> int:
    """How many threads the library may use."""
    return _core.threads()
