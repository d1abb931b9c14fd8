from typing import final

MAX_SURVEYED: int

@final
class Survey:
    @property
    def entries(self) -> tuple[str, ...]: ...
    @property
    def runs(self) -> list[tuple[int, int]]: ...
