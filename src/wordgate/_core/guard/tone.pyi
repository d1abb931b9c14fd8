from collections.abc import Iterable
from typing import final

from typing_extensions import Self

from wordgate._core.guard.matcher import Checker, Matcher
from wordgate._core.guard.words import WHITESPACE as WHITESPACE
from wordgate._core.text.fold import Fold

WORD_CHARACTERS: str
OTHER: str

@final
class ToneRules:
    def __new__(cls, fold: Fold, keywords_by_tone: Iterable[Iterable[str]]) -> Self: ...
    def span(self, string: str, tone: int) -> tuple[int, int]: ...

@final
class ToneMatcher(Matcher):
    def __new__(
        cls, rules: ToneRules, allowed: Iterable[int], own_guards: dict[int, Checker]
    ) -> Self: ...
    def detect(self, string: str) -> int: ...
