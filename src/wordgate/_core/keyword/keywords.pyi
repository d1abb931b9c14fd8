from typing import final

from typing_extensions import Self

from wordgate._core.guard.matcher import Cursor, Matcher
from wordgate._core.keyword.glyphs import Characters

@final
class KeywordMatcher(Matcher):
    def __new__(
        cls, characters: Characters, words: tuple[str, ...], allow: tuple[str, ...], disguises: bool
    ) -> Self: ...

@final
class KeywordCursor(Cursor): ...
