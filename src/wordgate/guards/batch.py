"""blocks_many: cuts a column into batches, which the core scans without the GIL."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordgate._core.guard.column import blocks_rows
from wordgate._core.guard.matcher import Checker
from wordgate._core.text.arrow import Chunk, chunks_of

BATCH = 8192  # texts between two acquisitions of the GIL
BATCHES_AHEAD = 16  # for each thread: bounds what is read from an iterator before it is scanned

# Screens some of the texts, and returns a byte for each.
Batch = Callable[[], bytearray]


def blocks_many(guard: Checker, texts: Iterable[object], threads: int) -> NDArray[np.bool_]:
    if isinstance(texts, str | bytes | bytearray):
        raise TypeError(f"texts must be many texts, not one {type(texts).__name__}")
    if isinstance(texts, Mapping):
        raise TypeError(
            f"texts must be one column, not a {type(texts).__name__}, of which only the keys would "
            "be screened; pass one of its columns, or its values()"
        )
    shape = getattr(texts, "shape", (0,))
    if len(shape) != 1:
        raise TypeError(f"texts must be one column, not a table or array of shape {shape}")
    if not isinstance(threads, int) or threads < 1:
        raise ValueError(f"threads must be a whole number of at least 1, not {threads!r}")
    batches = _batches(guard, texts, threads)
    verdicts = (batch() for batch in batches) if threads == 1 else _in_threads(batches, threads)
    return np.frombuffer(bytearray().join(verdicts), np.bool_)


def _batches(guard: Checker, texts: Any, threads: int) -> Iterator[Batch]:
    if (chunks := _arrow_chunks(texts)) is not None:
        for chunk in chunks:
            for start, stop in _ranges(len(chunk), threads):
                yield partial(blocks_rows, guard, chunk, start, stop)
    elif isinstance(texts, list | tuple) or _converter(texts):
        for start, stop in _ranges(len(texts), threads):
            yield partial(_blocks_slice, guard, getattr(texts, "iloc", texts), start, stop)
    else:
        remaining = iter(texts)
        while items := list(islice(remaining, BATCH)):
            yield partial(guard._blocks_each, items, _is_missing)


def _arrow_chunks(texts: Any) -> list[Chunk] | None:
    if not hasattr(texts, "iloc"):
        return chunks_of(texts)
    # A pandas Series would export any column, converting one that Arrow does not already hold.
    is_in_arrow = getattr(texts.dtype, "storage", None) == "pyarrow"
    return chunks_of(texts.array.__arrow_array__()) if is_in_arrow else None


def _ranges(count: int, threads: int) -> Iterator[tuple[int, int]]:
    size = max(1, min(BATCH, -(-count // threads)))
    return ((start, min(start + size, count)) for start in range(0, count, size))


def _converter(column: object) -> Callable[[], list[object]] | None:
    """Arrow's name, or that of NumPy and pandas."""
    return getattr(column, "to_pylist", None) or getattr(column, "tolist", None)


def _blocks_slice(guard: Checker, rows: Any, start: int, stop: int) -> bytearray:
    """The thread that scans a slice also takes it, and so has it in its cache."""
    items = rows[start:stop]
    if type(items) is not list:
        convert = _converter(items)
        items = convert() if convert else list(items)
    return guard._blocks_each(items, _is_missing)


def _in_threads(batches: Iterator[Batch], threads: int) -> Iterator[bytearray]:
    """The calling thread scans too, and is the only one to advance the caller's iterator."""

    def work(pending: deque[tuple[int, Batch]], verdicts: dict[int, bytearray]) -> None:
        while True:
            try:
                number, batch = pending.popleft()
            except IndexError:
                return
            verdicts[number] = batch()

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
