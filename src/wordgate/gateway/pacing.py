"""Lets long screening share the interpreter, and stop once nobody waits for it."""

from contextvars import ContextVar
from threading import Event

ABANDONED: ContextVar[Event | None] = ContextVar("abandoned", default=None)
"""Whoever runs screening in a thread puts an event here, and sets it to stop the work."""


class Abandoned(BaseException):
    """Not an Exception, so that no screen takes it for a failure to report."""


def pause() -> None:
    """Compiled loops call this often: entering Python code hands the GIL to a thread that waits."""
    abandoned = ABANDONED.get()
    if abandoned is not None and abandoned.is_set():
        raise Abandoned
