"""Screens a stream of LiteLLM's chunks, which are objects or pieces of server-sent events."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from time import monotonic
from typing import Any

from wordgate.gateway import Policy, Rejection
from wordgate.gateway.gate import EventGate
from wordgate.integrations.objects import as_json, with_changes

_END, _SILENCE = object(), object()


class ChunkScreen:
    """`rejection` is set if the stream was ended early. LiteLLM sends the error event itself."""

    def __init__(self, policy: Policy, path: str) -> None:
        self._gate = EventGate[object](policy.checkpoints(path).response, _rewritten)
        self._screen = policy.screen_events(path)

    @property
    def rejection(self) -> Rejection | None:
        return self._gate.rejection or self._screen.rejection

    async def safe(self, chunks: AsyncIterator[object]) -> AsyncGenerator[object, None]:
        waiting: asyncio.Future[object] | None = None
        try:
            chunk = None
            while chunk is not _END and self.rejection is None:
                deadline = self._gate.deadline or self._screen.deadline
                if deadline is None and waiting is None:
                    chunk = await anext(chunks, _END)
                else:
                    # A timeout around the read would cancel the upstream.
                    waiting = waiting or asyncio.ensure_future(anext(chunks, _END))
                    patience = None if deadline is None else deadline - monotonic()
                    await asyncio.wait([waiting], timeout=patience)
                    chunk = _SILENCE
                    if waiting.done():
                        chunk, waiting = waiting.result(), None
                for released in self._take(chunk):
                    yield released
        finally:
            if waiting is not None:
                waiting.cancel()
                await asyncio.gather(waiting, return_exceptions=True)

    def _take(self, chunk: object) -> list[object]:
        if chunk is _END:
            return self._gate.close() + self._without_error(self._screen.close())
        if chunk is _SILENCE:
            return self._gate.wake() + self._without_error(self._screen.wake())
        if isinstance(chunk, bytes | str):
            data = chunk if isinstance(chunk, bytes) else chunk.encode()
            return self._without_error(self._screen.feed(data))
        return self._gate.feed(chunk, _payload(chunk))

    def _without_error(self, safe: bytes) -> list[object]:
        if self._screen.rejection is not None:
            safe = safe.removesuffix(self._screen.rejection.as_event())
        return [safe] if safe else []


def _payload(chunk: Any) -> object:
    if hasattr(chunk, "model_dump"):
        return chunk.model_dump(mode="json", warnings=False)
    return as_json(chunk)


def _rewritten(chunk: object, payload: object) -> object:
    return with_changes(chunk, _payload(chunk), payload)
