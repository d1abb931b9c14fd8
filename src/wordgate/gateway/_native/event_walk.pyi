from collections.abc import Iterable
from typing import Any

from typing_extensions import disjoint_base

from wordgate.gateway._native.body_walk import BodyWalker

@disjoint_base
class EventWalker(BodyWalker):
    @property
    def keeps_alive(self) -> bool: ...
    def __init__(
        self, rules: Iterable[Any], skip_fields: frozenset[str], queue_limit: int
    ) -> None: ...
    def end_event(self, event: bytes) -> bytes: ...
    def close_channels(self) -> None: ...
