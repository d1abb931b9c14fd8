from typing import Any

from typing_extensions import disjoint_base

from wordgate.gateway._native.probe import Hit, Probe
from wordgate.gateway._native.shape import Shape
from wordgate.gateway._native.slot import Page

TOO_DEEP: str

def as_json(value: object) -> Any: ...

@disjoint_base
class BodyWalker:
    screens_keys: bool
    @property
    def hits(self) -> list[Hit]: ...
    @property
    def page(self) -> Page | None: ...
    @property
    def met_unchosen(self) -> bool: ...
    def __init__(
        self, probes: tuple[Probe, ...], skip_fields: frozenset[str], judges_parts: bool
    ) -> None: ...
    def walk(self, value: object, shape: Shape, source: object = None) -> None: ...
