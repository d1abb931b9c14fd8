"""Runs the proxy on uvicorn, in one process or several, and reloads its config on SIGHUP.

Only the first process reads the config file. It saves each good config as a snapshot, and the
workers load that: they all switch to the same policy, and one that is restarted while the file is
bad still comes up with the last good one.
"""

import asyncio
import logging
import os
import pickle
import signal
import socket
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from wordgate.errors import ConfigError
from wordgate.gateway.policy import Policy
from wordgate.gateway.proxy.app import Proxy
from wordgate.gateway.proxy.metrics import SHARED_FOLDER_VARIABLE
from wordgate.gateway.proxy.upstream import parse_upstream
from wordgate.gateway.rules import Config

logger = logging.getLogger("wordgate")


@dataclass(frozen=True)
class Settings:
    config_file: Path
    lenient: bool
    upstream: str
    host: str
    port: int
    workers: int
    timeout: float
    grace: int


class LogFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        line = super().formatMessage(record)
        if "location" in vars(record):
            line += " matched_word={matched_word!r} location={location}".format_map(vars(record))
        return line


_LOGGING: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": LogFormatter, "fmt": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"wordgate": {"level": "INFO"}},
}


def serve(settings: Settings) -> None:
    """Return after SIGTERM or SIGINT, once the requests under way have ended."""
    parse_upstream(settings.upstream)
    with tempfile.TemporaryDirectory(prefix="wordgate-") as folder:
        launcher = _Launcher(settings, Path(folder, "config.pickle"))
        server_config = uvicorn.Config(
            launcher.create_app,
            factory=True,
            workers=settings.workers,
            lifespan="on",
            http="h11",  # httptools drops the body of a request that offers an upgrade
            ws="none",
            log_config=_LOGGING,
            access_log=False,  # a query string may hold a key
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=settings.grace,
        )
        launcher.save_snapshot()
        with _listen(settings) as listener:
            if settings.workers > 1:
                os.environ[SHARED_FOLDER_VARIABLE] = folder
                _Supervisor(server_config, listener, launcher).run()
            else:
                # uvicorn raises the signal again once it has stopped; this makes that a return.
                signal.signal(signal.SIGTERM, signal.default_int_handler)
                with suppress(KeyboardInterrupt):
                    uvicorn.Server(server_config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    is_ipv6 = ":" in settings.host
    listener = socket.create_server(
        (settings.host, settings.port),
        family=socket.AF_INET6 if is_ipv6 else socket.AF_INET,
        backlog=2048,
    )
    # Accepted connections inherit this; without it each small event may wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host = f"[{settings.host}]" if is_ipv6 else settings.host
    port = listener.getsockname()[1]
    logger.info("listening on http://%s:%d, forwarding to %s", host, port, settings.upstream)
    return listener


@dataclass(frozen=True)
class _Launcher:
    """What a worker needs in order to start. It is pickled for each."""

    settings: Settings
    snapshot: Path

    def save_snapshot(self) -> Config:
        config = Policy.load(self.settings.config_file, lenient=self.settings.lenient).config
        draft = self.snapshot.with_suffix(".new")
        draft.write_bytes(pickle.dumps(config))
        draft.replace(self.snapshot)
        return config

    def reload(self) -> bool:
        try:
            config = self.save_snapshot()
        except (ConfigError, OSError, MemoryError) as error:
            logger.error("reload failed, the old policy stays in force: %s", error)
            return False
        for line in config.describe():
            logger.info("%s", line)
        return True

    def create_app(self) -> Proxy:
        def switch() -> None:
            if self.settings.workers > 1 or self.reload():
                proxy.use(self._load_snapshot())
                logger.info("reloaded the config")

        _on_hangup(switch)
        upstream = parse_upstream(self.settings.upstream)
        proxy = Proxy(self._load_snapshot(), upstream, self.settings.timeout)
        return proxy

    def _load_snapshot(self) -> Config:
        # The folder is ours alone: TemporaryDirectory makes it private.
        config: Config = pickle.loads(self.snapshot.read_bytes())
        return config


def _on_hangup(action: Callable[[], None]) -> None:
    """Building a large list takes a while, so reloads run off the event loop, one at a time."""
    if hasattr(signal, "SIGHUP"):
        reloader = ThreadPoolExecutor(1)
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGHUP, loop.run_in_executor, reloader, action)


class _Supervisor(Multiprocess):
    def __init__(
        self, config: uvicorn.Config, listener: socket.socket, launcher: _Launcher
    ) -> None:
        super().__init__(config, sockets=[listener])
        self._launcher = launcher

    def handle_hup(self) -> None:
        if self._launcher.reload():
            for worker in self.processes:
                if worker.pid is not None:
                    with suppress(ProcessLookupError):
                        os.kill(worker.pid, signal.SIGHUP)
