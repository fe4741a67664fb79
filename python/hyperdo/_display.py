"""How results show themselves."""

ROWS_SHOWN = 60


class Rendered:
    """A result that keeps its table as text and, for notebooks, as HTML.

    A dataclass that derives from it takes `repr=False`.
    """

    _text: str
    _html: str

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html
