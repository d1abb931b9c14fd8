"""Keeps long screening off the event loop."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Event
from typing import Any, TypeVar

from wordgate.gateway.pacing import ABANDONED

LARGE_BYTES = 32 * 1024
"""The worst text below this size takes some milliseconds. A thread costs a tenth of one."""
_SECONDS_UNWATCHED = 0.25
# Each thread that wants the GIL makes the loop wait one more turn for it, so there are few. They
# are not the loop's own, which must stay free to look up hosts.
_THREADS = ThreadPoolExecutor(2, "wordgate")
# The largest bodies have threads of their own, so that no ordinary one queues behind them.
_HUGE_BYTES = 2**20
_THREADS_FOR_HUGE = ThreadPoolExecutor(2, "wordgate-huge")

Result = TypeVar("Result")


def running_loop() -> asyncio.AbstractEventLoop | None:
    """None under another library, such as Trio."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


async def in_thread(
    work: Callable[[], Result],
    watch: Callable[[], Coroutine[Any, Any, None]] | None = None,
    *,
    size: int = 0,
) -> Result:
    """The work stops if this call is cancelled, or if `watch` raises. Quick work is not watched."""
    loop = running_loop()
    if loop is None:
        return work()
    abandoned = Event()

    def run() -> Result:
        ABANDONED.set(abandoned)
        return work()

    threads = _THREADS if size < _HUGE_BYTES else _THREADS_FOR_HUGE
    job = loop.run_in_executor(threads, copy_context().run, run)
    watcher = None
    try:
        if watch is not None and not (await asyncio.wait([job], timeout=_SECONDS_UNWATCHED))[0]:
            watcher = loop.create_task(watch())
            both: list[asyncio.Future[Any]] = [job, watcher]
            await asyncio.wait(both, return_when=asyncio.FIRST_COMPLETED)
            if watcher.done():
                watcher.result()
        return await job
    finally:
        abandoned.set()
        job.cancel()
        if watcher is not None:
            watcher.cancel()
