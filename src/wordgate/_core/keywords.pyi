from typing import final

from typing_extensions import Self

from wordgate._core.glyphs import Characters
from wordgate._core.matcher import Cursor, Matcher

@final
class KeywordMatcher(Matcher):
    def __new__(
        cls, characters: Characters, words: tuple[str, ...], allow: tuple[str, ...], disguises: bool
    ) -> Self: ...

@final
class KeywordCursor(Cursor): ...
