from typing import final

from typing_extensions import disjoint_base

from wordgate._core.guard.matcher import Cursor, Matcher
from wordgate._core.scan.patterns import Patterns
from wordgate._core.text.fold import Fold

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
