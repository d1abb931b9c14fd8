from typing import final

from typing_extensions import Self

from wordgate._core.matcher import Cursor, Matcher
from wordgate._core.oddities import Shapes

@final
class KeywordMatcher(Matcher):
    def __new__(
        cls, shapes: Shapes, words: tuple[str, ...], allow: tuple[str, ...], disguises: bool
    ) -> Self: ...

@final
class KeywordCursor(Cursor): ...
