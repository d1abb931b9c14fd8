"""Reads the config, and again on SIGHUP."""

import ctypes
import gc
import hashlib
import logging
import pickle
import queue
import sys
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import NamedTuple, NoReturn

from wordgate.gateway.policy import Policy
from wordgate.gateway.proxy.metrics import FAILED_RELOADS, Counts
from wordgate.gateway.proxy.settings import Settings
from wordgate.gateway.rules import Config
from wordgate.guards import catalogue

logger = logging.getLogger("wordgate")


class Edition(NamedTuple):
    config: Config
    digest: str


class Reloader:
    """Each item that is put in `hangups` asks for a reload."""

    def __init__(self, settings: Settings, hangups: "queue.SimpleQueue[object]") -> None:
        self.counts = Counts()
        self._settings = settings
        self._hangups = hangups

    def load(self) -> Edition:
        settings = self._settings
        config = Policy.load(settings.config_file, lenient=settings.lenient).config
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
        self._hangups.get()
        while not self._hangups.empty():
            self._hangups.get()


class _CanonicalPickler(pickle.Pickler):
    def persistent_id(self, value: object) -> object:
        if isinstance(value, catalogue.Settings):  # where the entries were written does not matter
            return ""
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
