from collections.abc import Callable
from typing import TypeVar

from typing_extensions import disjoint_base

_Match = TypeVar("_Match", bound=tuple[str, int, int])

@disjoint_base
class Cursor: ...

@disjoint_base
class Matcher: ...

@disjoint_base
class Checker:
    def __init__(self, matcher: Matcher) -> None: ...
    def blocks(self, text: str) -> bool: ...
    def _blocks_each(
        self, texts: list[object], is_missing: Callable[[object], bool]
    ) -> bytearray: ...
    def _find(
        self, string: str, entries: tuple[str, ...], match_type: type[_Match]
    ) -> list[_Match]: ...
    def _mask(self, string: str, cover: str) -> str: ...
