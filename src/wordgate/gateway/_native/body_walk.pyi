from collections.abc import Iterable
from typing import Any

from typing_extensions import disjoint_base

from wordgate.gateway._native.shape import Shape

TOO_DEEP: str

class Unreadable(Exception): ...
class BrokenJson(Unreadable): ...

@disjoint_base
class Probe: ...

@disjoint_base
class BodyWalker:
    @property
    def findings(self) -> list[tuple[Any, str, str | None, Exception | None]]: ...
    def __init__(
        self, rules: Iterable[Any], skip_fields: frozenset[str], judges_parts: bool
    ) -> None: ...
    def walk(self, value: object, shape: Shape) -> None: ...
