"""Serves the proxy on one event loop, until it is told to stop."""

import asyncio
import logging
import signal
import socket
import sys
import threading
from collections.abc import Callable
from email.utils import formatdate
from functools import partial
from time import monotonic

import uvicorn
from uvicorn.server import ServerState

from wordgate.gateway.proxy import failures
from wordgate.gateway.proxy.app import Proxy
from wordgate.gateway.proxy.connection import Connection
from wordgate.gateway.proxy.metrics import Counts
from wordgate.gateway.proxy.reloading import Edition
from wordgate.gateway.proxy.settings import Settings

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

logger = logging.getLogger("wordgate")

BACKLOG = 2048
_TICK_SECONDS = 0.1
_LAST_WORDS_SECONDS = 1
# A request needs the GIL a dozen times, and waits this long each time that a thread has it.
_SWITCH_SECONDS = 0.0005


class Worker:
    """Every method but `run` may be called from any thread."""

    def __init__(self, settings: Settings, total: Callable[[], Counts]) -> None:
        self.counts = Counts()
        self._settings = settings
        self._total = total
        self._state = ServerState()
        self._stop_by: float | None = None
        self._is_serving = threading.Event()

    def run(self, listener: socket.socket, load: Callable[[], Edition]) -> None:
        """Return after SIGTERM or SIGINT, once the requests under way have ended."""
        signal.signal(signal.SIGTERM, self._on_signal)
        signal.signal(signal.SIGINT, self._on_signal)
        sys.setswitchinterval(_SWITCH_SECONDS)
        self._proxy = Proxy(self._settings, load(), self.counts, self._total)
        run(self._serve(listener))

    def use(self, edition: Edition) -> None:
        """Return once it is in force."""
        self._is_serving.wait()
        if self._stop_by is None:
            asyncio.run_coroutine_threadsafe(self._use(edition), self._loop).result()
            logger.info("reloaded the config, hash %s", edition.digest)

    def stop_at_once(self) -> None:
        self._stop_by = monotonic()

    async def _use(self, edition: Edition) -> None:
        self._proxy.use(edition)

    def _on_signal(self, number: int, frame: object) -> None:
        if self._stop_by is None:
            self._stop_by = monotonic() + self._settings.grace
        elif number == signal.SIGINT:
            self.stop_at_once()

    async def _serve(self, listener: socket.socket) -> None:
        self._loop = asyncio.get_running_loop()
        clients = self._proxy.clients
        config = uvicorn.Config(
            self._proxy, interface="asgi3", ws="none", log_config=None, proxy_headers=False
        )
        connect = partial(Connection, clients, config=config, server_state=self._state)
        config.load()
        self._tick()
        server = await self._loop.create_server(connect, sock=listener, backlog=BACKLOG)
        self._is_serving.set()
        await self._tick_while(lambda: self._stop_by is None)

        server.close()
        for connection in list(clients.all):
            connection.shutdown()
        await self._tick_while(lambda: self._is_busy() and monotonic() < (self._stop_by or 0))
        self._proxy.interrupt_all(failures.stopping())
        last_moment = monotonic() + _LAST_WORDS_SECONDS
        await self._tick_while(lambda: self._is_busy() and monotonic() < last_moment)
        for connection in list(clients.all):
            connection.transport.abort()

    def _is_busy(self) -> bool:
        transports = (connection.transport for connection in self._proxy.clients.all)
        return bool(self._state.tasks) or any(each.get_write_buffer_size() for each in transports)

    async def _tick_while(self, condition: Callable[[], bool]) -> None:
        while condition():
            await asyncio.sleep(_TICK_SECONDS)
            self._tick()

    def _tick(self) -> None:
        self._state.default_headers = [(b"date", formatdate(usegmt=True).encode())]
        self._proxy.tick(monotonic())
