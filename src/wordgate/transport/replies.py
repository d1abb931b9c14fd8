"""Reads a reply through its screen, as the stream of the response that the client gets."""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from threading import Thread
from time import monotonic
from typing import Any

from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.http.headers import Headers
from wordgate.gateway.http.reply import Head, ReplyScreen
from wordgate.gateway.http.threads import LARGE_BYTES, in_thread, running_loop
from wordgate.transport.exchange import Exchange
from wordgate.transport.libraries import Stream


class _Reply:
    """All but the I/O. `_feed` takes the reply's decoded chunks, and then None."""

    def __init__(self, exchange: Exchange, response: Any) -> None:
        checkpoint: Checkpoint = exchange.checkpoints.response
        headers = Headers(response.headers.raw)
        self._library = exchange.library
        self._response = response
        self._blocking = checkpoint.blocking
        self._is_decoded = headers.is_compressed
        if self._is_decoded:  # its length stays for now, to show that the reply is no stream
            headers = Headers(headers.without(b"content-encoding"))
        self._is_document = checkpoint.route.is_api and headers.is_json
        self._own_head = Head(response.status_code, headers.raw)
        self._screen = ReplyScreen(checkpoint, is_api=True)
        self._screen.begin(response.status_code, headers)
        self._first = b""
        self._is_over = False

    @property
    def _head(self) -> Head | None:
        return self._screen.head if self._blocking else self._own_head

    def _patience(self) -> float | None:
        """The seconds to wait for a chunk before calling `_wake`."""
        # An SDK waits for all of an API's JSON anyway, so the commonest reply is spared a timer.
        if not self._blocking or (self._is_document and self._head is None):
            return None
        deadline = self._screen.deadline
        return None if deadline is None else max(deadline - monotonic(), 0)

    def _feed(self, chunk: bytes | None) -> bytes:
        safe = self._screen.feed(chunk or b"", chunk is None)
        self._is_over = chunk is None or self._screen.stopped
        return safe if self._blocking else chunk or b""

    def _wake(self) -> bytes:
        safe = self._screen.wake()
        self._is_over = self._screen.stopped
        return safe

    def _as_response(self, head: Head) -> Any:
        status, headers = head
        if self._is_decoded:
            headers = Headers(headers).without(b"content-length")
        extensions = dict(self._response.extensions)
        if status != self._response.status_code:
            extensions.pop("reason_phrase", None)
        return self._library.Response(status, headers=headers, stream=self, extensions=extensions)

    def _raise_if_cut_short(self) -> None:
        """Here the proxy drops the connection. The SDKs would retry after a network error."""
        if self._screen.stopped and not self._screen.complete:
            raise self._library.StreamError("response blocked by content policy")


class SyncReply(_Reply):
    def __init__(self, exchange: Exchange, response: Any) -> None:
        super().__init__(exchange, response)
        # Only `close` may release the connection, or it could shut one that is in use again.
        self._source = None if response.is_closed else response.stream
        response.stream = exchange.stream(Stream, response.stream)
        self._chunks: Iterator[bytes] = response.iter_bytes()
        self._reading: Future[bytes | None] | None = None

    def start(self) -> Any:
        """Read until the head is settled, since a rejection would replace it."""
        while (head := self._head) is None:
            self._first += self._step()
        return self._as_response(head)

    def __iter__(self) -> Iterator[bytes]:
        first, self._first = self._first, b""
        if first:
            yield first
        while not self._is_over:
            if safe := self._step():
                yield safe
        self._raise_if_cut_short()

    def close(self) -> None:
        source, self._source = self._source, None
        if source is not None:
            if self._reading is not None and not self._reading.done():
                _interrupt_read(self._response.extensions)
            source.close()

    def _step(self) -> bytes:
        try:
            safe = self._read()
        except BaseException:
            self.close()
            raise
        if self._is_over:
            self.close()
        return safe

    def _read(self) -> bytes:
        """A read that times out ends the connection, so one that may take too long has a thread."""
        patience = self._patience()
        if self._reading is None:
            if patience is None:
                return self._feed(next(self._chunks, None))
            self._reading = _in_daemon(lambda: next(self._chunks, None))
        if not wait([self._reading], patience).done:
            return self._wake()
        reading, self._reading = self._reading, None
        return self._feed(reading.result())


def _in_daemon(read: Callable[[], bytes | None]) -> "Future[bytes | None]":
    """An executor's thread would keep the program from exiting while a stream is silent."""
    future: Future[bytes | None] = Future()

    def run() -> None:
        try:
            future.set_result(read())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, name="wordgate", daemon=True).start()
    return future


def _interrupt_read(extensions: dict[str, Any]) -> None:
    """Closing a socket does not end another thread's read. HTTP/2 shares its socket."""
    if "network_stream" in extensions and extensions.get("http_version") != b"HTTP/2":
        connection = extensions["network_stream"].get_extra_info("socket")
        if connection is not None:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class AsyncReply(_Reply):
    def __init__(self, exchange: Exchange, response: Any) -> None:
        super().__init__(exchange, response)
        self._chunks = response.aiter_bytes()
        self._reading: asyncio.Future[bytes | None] | None = None
        self._unsent = 0  # bytes that the screen may have to read all at once

    async def start(self) -> Any:
        while (head := self._head) is None:
            self._first += await self._step()
        return self._as_response(head)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        first, self._first = self._first, b""
        if first:
            yield first
        while not self._is_over:
            if safe := await self._step():
                yield safe
        self._raise_if_cut_short()

    async def aclose(self) -> None:
        reading, self._reading = self._reading, None
        try:
            if reading is not None:
                reading.cancel()
                await asyncio.gather(reading, return_exceptions=True)
        finally:
            await self._response.aclose()

    async def _step(self) -> bytes:
        try:
            safe = await self._read()
        except BaseException:
            await self.aclose()
            raise
        if self._is_over:
            await self.aclose()
        if safe:
            self._unsent = 0
        return safe

    async def _read(self) -> bytes:
        patience = self._patience()
        if self._reading is None and patience is not None and running_loop() is not None:
            self._reading = asyncio.ensure_future(anext(self._chunks, None))
        if (reading := self._reading) is None:
            chunk = await anext(self._chunks, None)
        elif (await asyncio.wait([reading], timeout=patience))[0]:
            self._reading = None
            if reading.cancelled():  # by another task's `aclose`
                raise self._library.StreamClosed
            chunk = reading.result()
        else:
            return self._wake()
        self._unsent += len(chunk or b"")
        if self._unsent < LARGE_BYTES or self._screen.passes:
            return self._feed(chunk)
        return await in_thread(lambda: self._feed(chunk))
