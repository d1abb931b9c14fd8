from typing import final

__pyx_capi__: dict[str, object]

@final
class Unescaper: ...

@final
class Unescaped:
    @property
    def text(self) -> str: ...
    def span(self, start: int, end: int) -> tuple[int, int]: ...

def unescape(
    written: str, *, prose: bool = True, splits_tokens: bool = False
) -> list[Unescaped]: ...
