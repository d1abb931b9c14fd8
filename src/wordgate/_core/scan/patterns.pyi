from collections.abc import Iterable

from typing_extensions import Self, disjoint_base

@disjoint_base
class Patterns:
    def __new__(cls, patterns: Iterable[str] = ()) -> Self: ...
    def add(self, pattern: str, rank: int) -> int: ...
