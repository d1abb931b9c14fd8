"""What guards return."""

from typing import NamedTuple

from wordgate.errors import ValidationError
from wordgate.lists.entry import category_of


class Match(NamedTuple):
    """`entry`, as it was configured, matches `text[start:end]`."""

    entry: str
    start: int
    end: int

    @property
    def category(self) -> str | None:
        """That of the entry, if it is an `Entry`."""
        return category_of(self.entry)


class Result:
    """The outcome of `validate`. It is true when `ok`."""

    __slots__ = ("error", "value")

    def __init__(self, value: str, error: ValidationError | None = None) -> None:
        self.value = value
        self.error = error

    @property
    def ok(self) -> bool:
        return self.error is None

    def __bool__(self) -> bool:
        return self.error is None

    def unwrap(self) -> str:
        """The text, or the error raised."""
        if self.error is not None:
            raise self.error
        return self.value

    def __repr__(self) -> str:
        # Without the text: a blocked one holds the entry, and reprs end up in logs.
        return f"Result(ok={self.ok}, error={self.error!r})"
