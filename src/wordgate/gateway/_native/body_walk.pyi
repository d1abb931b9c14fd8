from typing_extensions import disjoint_base

from wordgate.gateway._native.probe import Hit, Probe
from wordgate.gateway._native.shape import Shape

TOO_DEEP: str

@disjoint_base
class BodyWalker:
    screens_keys: bool
    @property
    def hits(self) -> list[Hit]: ...
    def __init__(
        self, probes: tuple[Probe, ...], skip_fields: frozenset[str], judges_parts: bool
    ) -> None: ...
    def walk(self, value: object, shape: Shape) -> None: ...
