from wordgate._core.guard.matcher import Checker
from wordgate._core.text.arrow import Chunk

def blocks_rows(guard: Checker, chunk: Chunk, start: int, stop: int) -> bytearray: ...
