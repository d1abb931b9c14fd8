from collections.abc import Callable
from typing import Any, final

from wordgate.gateway._native.event_walk import EventWalker
from wordgate.gateway._native.probe import Probe
from wordgate.gateway._native.shape import Shape
from wordgate.gateway._native.slot import Page

SILENT_SECONDS: float

@final
class Counter: ...

@final
class GuessWalker(EventWalker):
    @property
    def deadline(self) -> float | None: ...
    def __init__(
        self,
        probes: tuple[Probe, ...],
        skip_fields: frozenset[str],
        queue_limit: int,
        rewrite: Callable[[Any, Page], Any] | None,
        parse_inner: Callable[[str], object],
        inner_shape: Shape,
    ) -> None: ...
    def walk_inner(self, value: object) -> None: ...
    def pass_time(self, now: float) -> None: ...
