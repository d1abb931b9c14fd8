"""blocks_many: cuts a column into private lists, which the core scans without the GIL."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordgate._core.guard.matcher import Checker

BATCH = 8192  # texts between two acquisitions of the GIL
BATCHES_AHEAD = 16  # for each thread: bounds what is read from an iterator before it is scanned

Batch = Callable[[], list[object]]


def blocks_many(guard: Checker, texts: Iterable[object], threads: int) -> NDArray[np.bool_]:
    if isinstance(texts, str | bytes | bytearray):
        raise TypeError(f"texts must be many texts, not one {type(texts).__name__}")
    shape = getattr(texts, "shape", (0,))
    if len(shape) != 1:
        raise TypeError(f"texts must be one column, not a table or array of shape {shape}")
    if not isinstance(threads, int) or threads < 1:
        raise ValueError(f"threads must be a whole number of at least 1, not {threads!r}")

    def screen(batch: Batch) -> bytearray:
        return guard._blocks_each(batch(), _is_missing)

    batches = _batches(texts, threads)
    verdicts = map(screen, batches) if threads == 1 else _in_threads(screen, batches, threads)
    return np.frombuffer(bytearray().join(verdicts), np.bool_)


def _batches(texts: Any, threads: int) -> Iterator[Batch]:
    """Slices are taken by the thread that scans them, which then has them in its cache."""
    rows = getattr(texts, "iloc", texts)
    if not (isinstance(texts, list | tuple) or _converter(texts)):
        remaining = iter(texts)
        while batch := list(islice(remaining, BATCH)):
            yield batch.copy
        return
    size = max(1, min(BATCH, -(-len(texts) // threads)))
    for start in range(0, len(texts), size):
        yield partial(_as_list, rows, slice(start, start + size))


def _converter(column: object) -> Callable[[], list[object]] | None:
    """Arrow's name, or that of NumPy and pandas."""
    return getattr(column, "to_pylist", None) or getattr(column, "tolist", None)


def _as_list(rows: Any, part: slice) -> list[object]:
    column = rows[part]
    if type(column) is list:
        return column
    convert = _converter(column)
    return convert() if convert else list(column)


def _in_threads(
    screen: Callable[[Batch], bytearray], batches: Iterator[Batch], threads: int
) -> Iterator[bytearray]:
    """The calling thread scans too, and is the only one to advance the caller's iterator."""

    def work(pending: deque[tuple[int, Batch]], verdicts: dict[int, bytearray]) -> None:
        while True:
            try:
                number, batch = pending.popleft()
            except IndexError:
                return
            verdicts[number] = screen(batch)

    with ThreadPoolExecutor(threads - 1) as pool:
        while pending := deque(enumerate(islice(batches, BATCHES_AHEAD * threads))):
            verdicts: dict[int, bytearray] = {}
            others = min(threads, len(pending)) - 1
            helpers = [pool.submit(work, pending, verdicts) for _ in range(others)]
            work(pending, verdicts)
            for helper in helpers:
                helper.result()
            yield from map(verdicts.__getitem__, sorted(verdicts))


def _is_missing(item: object) -> bool:
    if item is None or (isinstance(item, float | np.floating) and item != item):
        return True
    pandas = sys.modules.get("pandas")
    return pandas is not None and (item is pandas.NA or item is pandas.NaT)
