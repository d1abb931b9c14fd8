"""Runs several workers, and replaces one that dies. All that they share goes through pipes.

Only the supervisor reads the config, and it sends each good one to every worker. So they all switch
to the same policy, and one that is restarted while the file is bad still gets the last good one.
"""

import io
import logging
import multiprocessing
import pickle
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from types import SimpleNamespace
from typing import NamedTuple

from wordgate.gateway.proxy import logs
from wordgate.gateway.proxy.metrics import FAILED_RELOADS, Counts, without_gauges
from wordgate.gateway.proxy.reloading import Edition, release_memory
from wordgate.gateway.proxy.settings import Settings
from wordgate.gateway.proxy.worker import Worker

logger = logging.getLogger("wordgate")

_SPAWN = multiprocessing.get_context("spawn")
_RESTART_SECONDS = 1
_COUNT_SECONDS = 1
_EXIT_SECONDS = 5


class _Pipes(NamedTuple):
    editions: Connection
    """The supervisor sends a pickled Edition, and the worker answers when it wants the next."""
    own_counts: Connection
    """The supervisor asks for the worker's."""
    total_counts: Connection
    """The worker asks for everyone's."""


def in_background(function: Callable[[], object]) -> None:
    """The thread ends quietly when the process at the other end of its pipe does."""

    def run() -> None:
        with suppress(EOFError, OSError):
            function()

    threading.Thread(target=run, daemon=True).start()


def _answer_on(pipe: Connection, answer: Callable[[], Counts]) -> None:
    while True:
        pipe.recv()
        pipe.send(answer())


class _Child:
    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        ours, theirs = zip(*(_SPAWN.Pipe() for _ in _Pipes._fields), strict=True)
        self.pipes = _Pipes(*ours)
        self.counts = Counts()
        self.is_replaced = False
        self.process = _SPAWN.Process(target=_work, args=(settings, listener, _Pipes(*theirs)))
        with _hangups_blocked():
            self.process.start()
        for pipe in theirs:
            pipe.close()

    def refresh_counts(self) -> None:
        """A worker that does not answer in time keeps its last counts."""
        pipe = self.pipes.own_counts
        with suppress(EOFError, OSError):
            while pipe.poll():
                self.counts = pipe.recv()
            pipe.send(None)
            if pipe.poll(_COUNT_SECONDS):
                self.counts = pipe.recv()


@contextmanager
def _hangups_blocked() -> Iterator[None]:
    """A child inherits this, so SIGHUP to the whole group cannot kill one that is starting."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Supervisor:
    def __init__(self, settings: Settings, own_counts: Counts) -> None:
        self._settings = settings
        self._own_counts = own_counts
        self._counts_of_the_dead = Counts()
        self._counting = threading.Lock()
        self._children: list[_Child] = []
        self._edition = b""
        self._published = threading.Condition()
        self._is_stopping = False

    def publish(self, edition: Edition) -> None:
        pickled = pickle.dumps(edition)
        with self._published:
            self._edition = pickled
            self._published.notify_all()

    def run(self, listener: socket.socket) -> None:
        signal.signal(signal.SIGTERM, self._on_signal)
        signal.signal(signal.SIGINT, self._on_signal)
        in_background(self._keep_counts_fresh)
        next_start = 0.0
        try:
            while not self._is_stopping:
                self._bury_the_dead()
                missing = self._settings.workers - len(self._children)
                if missing and time.monotonic() > next_start:
                    next_start = time.monotonic() + _RESTART_SECONDS
                    for _ in range(missing):
                        self._start(listener)
                time.sleep(0.1)
        finally:
            listener.close()
            self._stop()

    def _on_signal(self, number: int, frame: object) -> None:
        self._is_stopping = True

    def _start(self, listener: socket.socket) -> None:
        child = _Child(self._settings, listener)
        self._children = [*self._children, child]
        in_background(lambda: self._feed(child))
        in_background(lambda: _answer_on(child.pipes.total_counts, self._total))

    def _bury_the_dead(self) -> None:
        for child in self._children:
            if child.process.is_alive() or self._is_stopping:
                continue
            status = child.process.exitcode or 0
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            logger.error("worker %s died (%s); starting another", child.process.pid, cause)
            with self._counting:
                self._children = [other for other in self._children if other is not child]
                self._counts_of_the_dead.update(without_gauges(child.counts))
            with self._published:
                child.is_replaced = True
                self._published.notify_all()

    def _stop(self) -> None:
        for child in self._children:
            child.process.terminate()
        deadline = time.monotonic() + self._settings.grace + _EXIT_SECONDS
        for child in self._children:
            child.process.join(max(0, deadline - time.monotonic()))
            if child.process.is_alive():
                logger.error("worker %s did not stop, and is killed", child.process.pid)
                child.process.kill()

    def _feed(self, child: _Child) -> None:
        """A worker that is slow to build skips to the newest edition, and delays no other."""
        sent = None
        while True:
            with self._published:
                while self._edition is sent and not child.is_replaced:
                    self._published.wait()
                sent = self._edition
            child.pipes.editions.send_bytes(sent)
            child.pipes.editions.recv()

    def _total(self) -> Counts:
        with self._counting:
            total = self._counts_of_the_dead + self._own_counts.copy()
            for child in self._children:
                child.refresh_counts()
                total.update(child.counts)
            return total

    def _keep_counts_fresh(self) -> None:
        """So that a worker's death loses only its last moment's counts."""
        while True:
            time.sleep(_COUNT_SECONDS)
            self._total()


def _receive_edition(pipe: Connection) -> Edition:
    """Each call of `read` lets the event loop run. Unpickling at once would stall it."""
    stream = io.BytesIO(pipe.recv_bytes())
    file = SimpleNamespace(read=lambda size: stream.read(size), readline=stream.readline)
    edition: Edition = pickle.load(file)
    return edition


def _work(settings: Settings, listener: socket.socket, pipes: _Pipes) -> None:
    """The main function of a worker's process."""
    logs.configure(settings.log_format)

    def total() -> Counts:
        pipes.total_counts.send(None)
        counts: Counts = pipes.total_counts.recv()
        return counts

    def answer_until_orphaned() -> None:
        try:
            _answer_on(pipes.own_counts, worker.counts.copy)
        finally:
            logger.error("the supervisor is gone; stopping")
            worker.stop_at_once()

    def first_edition() -> Edition:
        edition = _receive_edition(pipes.editions)
        in_background(follow_editions)
        return edition

    def follow_editions() -> None:
        while True:
            release_memory()
            pipes.editions.send(None)
            try:
                worker.use(_receive_edition(pipes.editions))
            except MemoryError:
                worker.counts[FAILED_RELOADS] += 1
                logger.error("reload failed, the old policy stays in force: out of memory")

    worker = Worker(settings, total)
    in_background(answer_until_orphaned)
    with suppress(EOFError):  # the supervisor died first
        worker.run(listener, first_edition)
