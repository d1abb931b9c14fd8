"""Reads the config, and again on SIGHUP or when one of its files changes."""

import ctypes
import gc
import hashlib
import logging
import os
import pickle
import queue
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple, NoReturn

from wordgate.errors import ConfigError
from wordgate.gateway.config.file import before_reading
from wordgate.gateway.policy import Policy
from wordgate.gateway.proxy.metrics import FAILED_RELOADS, Counts
from wordgate.gateway.proxy.settings import Settings
from wordgate.gateway.rules import Config
from wordgate.guards import catalogue

logger = logging.getLogger("wordgate")

_WATCH_SECONDS = 0.25

_Stamp = tuple[int, ...] | None


class Edition(NamedTuple):
    config: Config
    digest: str


class Reloader:
    """Each item that is put in `hangups` asks for a reload."""

    def __init__(self, settings: Settings, hangups: "queue.SimpleQueue[object]") -> None:
        self.counts = Counts()
        self._settings = settings
        self._hangups = hangups
        self._stamps: dict[Path, _Stamp] = {}

    def load(self) -> Edition:
        # Stamped before they are read, and also if the load then fails: no change is missed.
        self._stamps = {}
        before_reading.set(lambda file: self._stamps.setdefault(file, _stamp(file)))
        settings = self._settings
        config = Policy.load(settings.config_file, lenient=settings.lenient).config
        if not (settings.upstream or config.upstreams):
            raise ConfigError(f"give --upstream, or list `upstreams` in {settings.config_file}")
        # Where each entry was written matters only to messages about the config.
        rules = tuple(replace(rule, settings=catalogue.Settings()) for rule in config.rules)
        config = replace(config, rules=rules)
        return Edition(config, _digest(config))

    def run(self, publish: Callable[[Edition], None]) -> NoReturn:
        """Building a large list takes a while, so give this a thread of its own."""
        while True:
            self._wait()
            try:
                edition = self.load()
                for line in edition.config.describe():
                    logger.info("%s", line)
                publish(edition)
                del edition
            except Exception as error:
                self.counts[FAILED_RELOADS] += 1
                cause = str(error) or type(error).__name__
                logger.error("reload failed, the old policy stays in force: %s", cause)
            release_memory()

    def _wait(self) -> None:
        """A change counts once the files have been still for a moment, as a save takes time."""
        before = self._stamps
        while True:
            with suppress(queue.Empty):
                self._hangups.get(timeout=_WATCH_SECONDS if self._settings.watch else None)
                while not self._hangups.empty():
                    self._hangups.get()
                return
            now = {file: _stamp(file) for file in self._stamps}
            if now == before != self._stamps:
                return
            before = now


def _stamp(file: Path) -> _Stamp:
    """It follows links, so a link that is swapped for another changes it too."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class _CanonicalPickler(pickle.Pickler):
    def persistent_id(self, value: object) -> object:
        return sorted(value) if isinstance(value, frozenset | set) else None


def _digest(config: Config) -> str:
    """Of what was read, so comments do not change it and the environment's values do."""
    digest = hashlib.sha256()
    pickler = _CanonicalPickler(SimpleNamespace(write=digest.update), protocol=4)
    pickler.fast = True  # or it would matter which equal strings are one object
    pickler.dump(config)
    return digest.hexdigest()[:16]


def release_memory() -> None:
    """glibc keeps what an old policy freed, in a heap for each thread, unless it is asked."""
    gc.collect()
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has no such function, and needs none
            ctypes.CDLL(None).malloc_trim(0)
