from collections.abc import Iterable
from typing import final

from typing_extensions import Self

from wordgate._core.fold import Fold
from wordgate._core.matcher import Matcher
from wordgate._core.words import WHITESPACE as WHITESPACE

WORD_CHARACTERS: str
OTHER: str

@final
class ToneRules:
    def __new__(cls, fold: Fold, keywords_by_tone: Iterable[Iterable[str]]) -> Self: ...
    def detect(self, string: str) -> int: ...

@final
class ToneMatcher(Matcher):
    def __new__(cls, rules: ToneRules, allowed: Iterable[int]) -> Self: ...
