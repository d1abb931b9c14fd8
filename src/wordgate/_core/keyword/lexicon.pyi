from collections.abc import Callable
from typing import final

from typing_extensions import Self

from wordgate._core.keyword.glyphs import Characters

@final
class Lexicon:
    def __new__(
        cls,
        characters: Characters,
        words: tuple[str, ...],
        allow: tuple[str, ...],
        disguises: bool,
        split_wildcards: Callable[[str], tuple[str, bool, bool]] | None,
    ) -> Self: ...
    @property
    def entries(self) -> tuple[str, ...]: ...

@final
class Speller: ...
