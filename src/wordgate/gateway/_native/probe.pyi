from collections.abc import Callable, Hashable
from typing import final

from wordgate.errors import ValidationError
from wordgate.gateway._native.slot import Slot
from wordgate.guards.base import Guard

__pyx_capi__: dict[str, object]
MAX_SURVEYED: int

@final
class Probe:
    def __new__(
        cls,
        guard: Guard,
        *,
        blocking: bool,
        surveys: bool,
        judges_tone: bool,
        splits_tokens: bool,
        masks: bool,
        replacement: str | None,
        is_fixed: Callable[[Slot], bool],
        scope: Hashable,
    ) -> Probe: ...

@final
class Hit:
    @property
    def probe_number(self) -> int: ...
    @property
    def location(self) -> str: ...
    @property
    def entry(self) -> str | None: ...
    @property
    def objection(self) -> ValidationError | None: ...
    @property
    def failure(self) -> Exception | None: ...
    @property
    def is_masked(self) -> bool: ...

@final
class Tally: ...
