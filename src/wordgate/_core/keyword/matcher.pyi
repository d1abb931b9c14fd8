from typing import final

from typing_extensions import Self

from wordgate._core.guard.matcher import Cursor, Matcher
from wordgate._core.keyword.lexicon import Lexicon

@final
class KeywordMatcher(Matcher):
    def __new__(cls, lexicon: Lexicon, prefilters: bool = True) -> Self: ...

@final
class KeywordCursor(Cursor): ...
