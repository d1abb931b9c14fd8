from typing import final

from typing_extensions import Self

from wordgate.cli._native.finder import Finder

@final
class JsonReader:
    def __new__(
        cls, finder: Finder, fields: tuple[str, ...], *, by_line: bool, strict: bool
    ) -> Self: ...
    @property
    def fields_seen(self) -> set[str]: ...
    def read(self) -> None: ...
    def is_unfinished(self) -> bool: ...
