from collections.abc import Callable
from typing import Any

from typing_extensions import disjoint_base

from wordgate.gateway._native.body_walk import BodyWalker
from wordgate.gateway._native.probe import Probe
from wordgate.gateway._native.slot import Page

@disjoint_base
class EventWalker(BodyWalker):
    @property
    def keeps_alive(self) -> bool: ...
    @property
    def walked_size(self) -> int: ...
    def __init__(
        self,
        probes: tuple[Probe, ...],
        skip_fields: frozenset[str],
        queue_limit: int,
        rewrite: Callable[[Any, Page], Any] | None,
    ) -> None: ...
    def end_event(self, event: object, size: int) -> list[Any]: ...
    def queue_event(self, event: object, size: int) -> list[Any]: ...
    def finish_channels(self) -> None: ...
