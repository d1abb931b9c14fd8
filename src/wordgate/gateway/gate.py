"""Holds the events of a streamed reply back until their text is safe.

An event is opaque: the bytes of a server-sent event, or a framework's own object. What is
screened is its payload, the JSON value that it carries. Events leave whole and in order.
"""

from collections.abc import Callable
from time import monotonic
from typing import Any, Generic, TypeVar

from wordgate.gateway._native.guess_walk import GuessWalker
from wordgate.gateway._native.shape import Reading, Shape
from wordgate.gateway._native.slot import Page
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.parsing import parse_literal
from wordgate.gateway.rejection import Rejection
from wordgate.gateway.rewriting import rewrite
from wordgate.gateway.routes.unknown import GUESS, OWN_TOKENS
from wordgate.gateway.verdict import Finding

Event = TypeVar("Event")

PLAIN_EVENT = Shape(Reading.PROSE, fragment=GUESS, visible=True)
"""For a payload that is text, and no object or array."""


class _Rejected(Exception):
    """Unwinds to the caller of `_stop` once `rejection` is set."""


class Rewriter(Generic[Event]):
    """Turns an event and its page into the event that leaves."""

    def __init__(self, write: Callable[[Event, Any, Page], Event]) -> None:
        self.write = write
        self.has_changed = False

    def __call__(self, event: Event, page: Page) -> Event:
        payload = rewrite(page, after_masking=self.has_changed)
        if payload is page.root:
            return event
        self.has_changed = True
        return self.write(event, payload, page)


class Gate(Generic[Event]):
    """What all screens of a stream share. Once `rejection` is set, no further event leaves.

    A subclass walks each event's payload and then calls `_end_event`. It passes whatever either
    raises to `_stop`, and hands on the events that collect in `_safe`. With no `rewriter`, a rule
    that masks blocks.
    """

    def __init__(self, checkpoint: Checkpoint, rewriter: Rewriter[Event] | None) -> None:
        self.rejection: Rejection | None = None
        self._shape = checkpoint.route.event
        self._list_shape = Shape(fragment=GUESS, inner=self._shape)
        self._judge = checkpoint.new_judge()
        probes = checkpoint.probes if rewriter is None else checkpoint.masking_probes
        self._walker = GuessWalker(
            probes, checkpoint.skip_fields, checkpoint.limit, rewriter, parse_literal, OWN_TOKENS
        )
        self._hits = self._walker.hits
        self._blocking = checkpoint.blocking
        self._reading = bool(checkpoint.rules)
        self._safe: list[Event] = []

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those made so far, in the order of the events."""
        return tuple(self._judge.findings)

    @property
    def deadline(self) -> float | None:
        """When to call `wake` if nothing arrives, by `time.monotonic`. None if there is no need."""
        return self._walker.deadline if self._reading and self._blocking else None

    def _pass_time(self, now: float) -> None:
        self._walker.pass_time(now)
        self._keep_place(None, 0)

    def _keep_place(self, event: Event | None, size: int) -> None:
        """For bytes between events, which do not make a silent channel any more so."""
        safe = self._walker.queue_event(event, size)
        if self._hits:
            self._weigh()
        self._safe += safe

    def _end_event(self, event: Event | None, size: int) -> None:
        """`size` counts towards max_response_bytes while the event waits. None queues nothing."""
        safe = self._walker.end_event(event, size)
        if self._hits:
            self._weigh()
        self._safe += safe

    def _weigh(self) -> None:
        self._judge.weigh(self._hits)
        if self._judge.rejection is not None:
            raise _Rejected

    def _finish(self) -> None:
        self._walker.finish_channels()
        self._end_event(None, 0)

    def _stop(self, error: Exception) -> None:
        self._reading = False
        self._judge.weigh(self._hits, is_doomed=True)
        self._judge.refuse(error)
        self.rejection = self._judge.rejection


class EventGate(Gate[Event]):
    """For a stream that a framework has already parsed into objects.

    An event that a mask changes leaves as `rewrite(event, its new payload)`. With no `rewrite`,
    what would have been masked is refused.
    """

    def __init__(
        self, checkpoint: Checkpoint, rewrite: Callable[[Event, Any], Event] | None = None
    ) -> None:
        if rewrite is None:
            super().__init__(checkpoint, None)
        else:
            super().__init__(checkpoint, Rewriter(lambda event, new, _: rewrite(event, new)))

    def feed(self, event: Event, payload: object = None) -> list[Event]:
        """The events that are now safe. One with no payload only keeps its place in the queue."""
        if self._reading:
            try:
                if isinstance(payload, list):
                    self._walker.walk(payload, self._list_shape, payload)
                elif isinstance(payload, dict) or hasattr(payload, "model_dump"):
                    self._walker.walk(payload, self._shape, payload)
                elif payload is not None:
                    self._walker.walk(str(payload), PLAIN_EVENT, payload)
                self._end_event(event, self._walker.walked_size)
            except Exception as error:
                self._stop(error)
        safe, self._safe = self._safe, []
        return safe if self._blocking else [event]

    def wake(self, now: float | None = None) -> list[Event]:
        """Call at `deadline`, if nothing has arrived by then. Returns what silence has freed."""
        if self._reading:
            try:
                self._pass_time(monotonic() if now is None else now)
            except Exception as error:
                self._stop(error)
        safe, self._safe = self._safe, []
        return safe if self._blocking else []

    def close(self) -> list[Event]:
        """End a reply that arrived in full, and return the events that were still held."""
        if self._reading:
            try:
                self._finish()
            except Exception as error:
                self._stop(error)
        safe, self._safe = self._safe, []
        return safe
