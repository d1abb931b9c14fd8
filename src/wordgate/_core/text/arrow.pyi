from typing import final

@final
class Chunk:
    def __len__(self) -> int: ...

def chunks_of(column: object) -> list[Chunk] | None: ...
