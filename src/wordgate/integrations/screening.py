"""What the adapters share: the gateway's reading of API payloads, applied to Python objects."""

from collections.abc import Iterable, Iterator
from typing import Literal

from wordgate import Guard, ValidationError
from wordgate.gateway import Policy, Rejection
from wordgate.gateway._native.shape import Shape
from wordgate.gateway.rules import (
    DEFAULT_MAX_REQUEST_BYTES,
    DEFAULT_MAX_RESPONSE_BYTES,
    Config,
    Rule,
    Stage,
)
from wordgate.guards.combination import Combination, guard_for_side

CHAT = "/v1/chat/completions"
RESPONSES = "/v1/responses"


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
        checkpoints = Policy(config).checkpoints(path)
        self.checkpoint = checkpoints.request if name == "input" else checkpoints.response
        route = self.checkpoint.route
        self._shape = route.request if name == "input" else route.reply

    def check(self, body: object, shape: Shape | None = None) -> ValidationError | None:
        """The first failing guard's own error, or None if the body passes."""
        verdict = self.checkpoint.inspect(body, shape or self._shape)
        if verdict is None or verdict.rejection is None:
            return None
        for finding in verdict.findings:
            if isinstance(finding.cause, ValidationError):
                return finding.cause
        return self.error(verdict.rejection)

    def error(self, rejection: Rejection) -> ValidationError:
        return ValidationError(self._name, rejection.message)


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
    )
