from typing import final

from typing_extensions import disjoint_base

from wordgate._core.fold import Fold
from wordgate._core.matcher import Cursor, Matcher
from wordgate._core.patterns import Patterns

WHITESPACE: dict[str, str]

@disjoint_base
class SubstringMatcher(Matcher):
    def __init__(self, fold: Fold, patterns: Patterns) -> None: ...

@final
class TokenMatcher(SubstringMatcher):
    def __init__(self, fold: Fold, folded_entries: list[str], words: frozenset[str]) -> None: ...

@final
class WordCursor(Cursor): ...

def is_token(word: str) -> bool: ...
