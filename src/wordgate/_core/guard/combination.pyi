from typing import final

from typing_extensions import Self

from wordgate._core.guard.matcher import Checker, Cursor, Matcher

@final
class CombinedMatcher(Matcher):
    def __new__(cls, guards: tuple[Checker, ...], all_must_pass: bool) -> Self: ...

@final
class EveryCursor(Cursor): ...
