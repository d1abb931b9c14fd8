from typing import final

from wordgate.gateway._native.event_walk import EventWalker

SILENT_SECONDS: float

@final
class Counter: ...

@final
class GuessWalker(EventWalker):
    @property
    def deadline(self) -> float | None: ...
    def pass_time(self, now: float) -> None: ...
