from typing import final

from typing_extensions import Self

from wordgate.cli._native.finder import Finder

@final
class CsvReader:
    def __new__(
        cls, finder: Finder, delimiter: str, names: list[str], chosen: set[int] | None
    ) -> Self: ...
    def read(self, header_end: int, is_last: bool) -> list[int]: ...
