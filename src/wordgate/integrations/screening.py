"""What the adapters share: the gateway's reading of API payloads, applied to Python objects."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, Generic, Literal, TypeVar, cast

from pydantic_core import to_jsonable_python

from wordgate import Guard, ProfanityFilter, ToneValidator, ValidationError
from wordgate.gateway import Policy, Rejection
from wordgate.gateway.checkpoint import Checkpoint
from wordgate.gateway.rules import (
    DEFAULT_MAX_REQUEST_BYTES,
    DEFAULT_MAX_RESPONSE_BYTES,
    Config,
    Rule,
    Stage,
)
from wordgate.gateway.streams import JsonLinesScreen
from wordgate.guards.combination import Combination, guard_for_side

CHAT = "/v1/chat/completions"
RESPONSES = "/v1/responses"

Event = TypeVar("Event")


def as_json(value: object) -> Any:
    """Models, data classes and the like as plain JSON values; any other object as its `str`."""
    return to_jsonable_python(value, bytes_mode="base64", fallback=str)


class EventGate(Generic[Event]):
    """Holds a stream's event objects back until their text is safe, as the gateway holds bytes."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._screen = JsonLinesScreen(checkpoint)
        self._held: deque[Event] = deque()

    @property
    def rejection(self) -> Rejection | None:
        return self._screen.rejection

    def feed(self, event: Event, payload: object = None) -> list[Event]:
        """The events that are now safe. One with no payload only keeps its place in the queue."""
        self._held.append(event)
        line = "" if payload is None else json.dumps(payload)
        return self._release(self._screen.feed(line.encode() + b"\n"))

    def close(self) -> list[Event]:
        return self._release(self._screen.close())

    def _release(self, lines: bytes) -> list[Event]:
        if self.rejection is not None:
            return []
        return [self._held.popleft() for _ in range(lines.count(b"\n"))]


class Side:
    """The guards on one side of an agent, applied to bodies in the format of the API at `path`."""

    def __init__(
        self, name: Literal["input", "output"], guards: Guard | Iterable[Guard], path: str
    ) -> None:
        self._name = name
        stage: Stage = "before_request" if name == "input" else "after_request"
        guard = guard_for_side(name, guards)
        config = Config(
            rules=() if guard is None else tuple(_rules(guard, stage)),
            max_request_bytes=DEFAULT_MAX_REQUEST_BYTES,
            max_response_bytes=DEFAULT_MAX_RESPONSE_BYTES,
            pass_through=(),
            skip_fields=frozenset(),
            skipped=(),
        )
        request, response, _ = Policy(config).checkpoints(path)
        self.checkpoint = request if name == "input" else response

    def check(self, body: object) -> ValidationError | None:
        """The first failing guard's own error, or None if the body passes."""
        witnesses = [_Witness(rule.guard) for rule in self.checkpoint.rules]
        rules = tuple(
            replace(rule, guard=cast(Guard, witness))
            for rule, witness in zip(self.checkpoint.rules, witnesses, strict=True)
        )
        route = self.checkpoint.route
        shape = route.request if self._name == "input" else route.reply
        assert shape is not None, "only embeddings have a reply with no text"
        rejection = replace(self.checkpoint, rules=rules).check(body, shape)
        if rejection is None:
            return None
        return next((each.error for each in witnesses if each.error), self.error(rejection))

    def error(self, rejection: Rejection) -> ValidationError:
        return ValidationError(self._name, rejection.message)


class _Witness:
    """Stands in for a guard and keeps its error, which a gateway's rejection leaves out."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self.stream = guard.stream
        self.error: ValidationError | None = None

    def blocks(self, text: str) -> bool:
        self.error = self._guard.validate(text).error
        return self.error is not None


def _rules(guard: Guard, stage: Stage) -> Iterator[Rule]:
    """A rule for each guard that must pass: tone is judged on other text than words are."""
    if isinstance(guard, Combination) and guard.all_must_pass:
        for part in guard.guards:
            yield from _rules(part, stage)
        return
    yield Rule(
        plugin=type(guard).__name__,
        stage=stage,
        guard=guard,
        blocking=True,
        paths=None,
        size=1,
        judges_tone=_contains(guard, ToneValidator),
        splits_tokens=_contains(guard, ProfanityFilter),
    )


def _contains(guard: Guard, kind: type[Guard]) -> bool:
    if isinstance(guard, Combination):
        return any(_contains(part, kind) for part in guard.guards)
    return isinstance(guard, kind)
