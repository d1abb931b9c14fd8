"""The proxy's log: lines of text or of JSON, each with the id of the request that caused it."""

import json
import logging
import os
import re
import time
from collections import Counter
from contextvars import ContextVar
from dataclasses import fields
from datetime import datetime, timezone
from itertools import count

from wordgate.gateway.verdict import Finding

logger = logging.getLogger("wordgate")

_QUIET_SECONDS = 10
_LONGEST_PATH = 256
_is_usable_id = re.compile(rb"[ -~]{1,128}").fullmatch
_FINDING_FIELDS = [field.name for field in fields(Finding) if field.name != "cause"]
# Workers are spawned, not forked, so each draws its own.
_ID_PREFIX = os.urandom(8).hex().encode()
_id_numbers = count(1)


class Trace:
    """What the log knows of one request."""

    __slots__ = ("id", "is_refused", "path")

    def __init__(self, offered_id: bytes = b"", path: bytes = b"") -> None:
        self.id = offered_id if _is_usable_id(offered_id) else _new_id()
        self.path = path
        self.is_refused = False


def _new_id() -> bytes:
    return b"%s-%x" % (_ID_PREFIX, next(_id_numbers))


current_trace: ContextVar[Trace | None] = ContextVar("current_trace", default=None)


class Throttle:
    """Logs each message at most once in ten seconds, and then says how many it left out."""

    def __init__(self) -> None:
        self._quiet_until: dict[str, float] = {}
        self._left_out: Counter[str] = Counter()

    def warn(self, message: str, trace: Trace | None) -> None:
        if message in self._quiet_until:
            self._left_out[message] += 1
            return
        self._quiet_until[message] = time.monotonic() + _QUIET_SECONDS
        logger.warning("%s", message, extra={"trace": trace})

    def tick(self, now: float) -> None:
        for message in [message for message, end in self._quiet_until.items() if end <= now]:
            if left_out := self._left_out.pop(message, 0):
                logger.warning("%s (%d more times)", message, left_out)
                self._quiet_until[message] = now + _QUIET_SECONDS
            else:
                del self._quiet_until[message]


def _trace_of(record: logging.LogRecord) -> Trace | None:
    trace: Trace | None = getattr(record, "trace", current_trace.get())
    return trace


class _Text(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        line = f"{self.formatTime(record)} {record.levelname} {record.message}"
        if "location" in vars(record):
            line += " matched_word={matched_word!r} location={location}".format_map(vars(record))
        if trace := _trace_of(record):
            name = trace.id.decode()
            # Quotes keep a client's id from posing as more fields.
            line += f" request_id={name!r}" if " " in name else f" request_id={name}"
        return line


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, timezone.utc)
        members = {
            "time": moment.isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "message": record.getMessage(),
        }
        if trace := _trace_of(record):
            members["request_id"] = trace.id.decode()
            members["path"] = trace.path[:_LONGEST_PATH].decode("latin-1")
        if finding := getattr(record, "finding", None):
            members |= {name: getattr(finding, name) for name in _FINDING_FIELDS}
        if record.exc_info:
            members["exception"] = self.formatException(record.exc_info)
        return json.dumps(members)


def configure(log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Json() if log_format == "json" else _Text())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logger.setLevel(logging.INFO)
    # uvicorn would log each reply that is broken off on purpose. Faults are logged by the app.
    logging.getLogger("uvicorn.error").setLevel(logging.CRITICAL)
    logging.getLogger("uvicorn.access").propagate = False  # a query string may hold a key
