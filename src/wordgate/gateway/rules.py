"""A policy's settings, once they have been read and checked."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from wordgate.guards.base import Guard
from wordgate.guards.catalogue import Settings

Stage = Literal["before_request", "after_request"]

ROLES = ("system", "user", "assistant", "tool")

DEFAULT_MAX_REQUEST_BYTES = 10 * 2**20
DEFAULT_MAX_RESPONSE_BYTES = 64 * 2**20
# The parser keeps the GIL, for up to half a microsecond a value. A request with 2,000 messages and
# 128 tools has about 50,000 values; a reply has about 50 a token, with five logprobs for each.
DEFAULT_MAX_REQUEST_VALUES = 100_000
DEFAULT_MAX_RESPONSE_VALUES = 1_000_000


class Scope(NamedTuple):
    """The part of a conversation that a rule reads."""

    roles: frozenset[str] | None
    """None for every role, and for what is no message."""
    last_turn: bool


@dataclass(frozen=True, eq=False)
class Rule:
    """One enabled item of `plugins`, at one of its stages."""

    plugin: str
    stage: Stage
    guard: Guard
    blocking: bool
    """It holds text back and may refuse it. So does a rule that masks."""
    paths: tuple[str, ...] | None
    """None for every path."""
    size: int
    """How many words or tones it lists. A rule with none does nothing."""
    settings: Settings = field(default_factory=Settings, repr=False)
    """The lists that its guard was built from, if it was read from a config."""
    id: str = ""
    """By default the plugin's name."""
    masks: bool = False
    replacement: str | None = None
    """None for stars."""
    scope: Scope | None = None
    """None for all of a request."""
    message: str | None = None
    status: int | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", self.id or self.plugin)


@dataclass(frozen=True)
class Config:
    rules: tuple[Rule, ...]
    max_request_bytes: int
    max_response_bytes: int
    pass_through: tuple[str, ...]
    skip_fields: frozenset[str]
    skipped: tuple[str, ...]
    """What the file lists and this policy does not run, each with the reason."""
    ignored_keys: tuple[str, ...] = ()
    """Those at the top of the file that are not wordgate's."""
    max_request_values: int = DEFAULT_MAX_REQUEST_VALUES
    max_response_values: int = DEFAULT_MAX_RESPONSE_VALUES
    upstreams: tuple[tuple[str, str], ...] = ()
    """Each prefix of a path, with the URL to which the proxy sends it."""

    def describe(self, details: Callable[[Rule], Iterable[str]] = lambda rule: ()) -> list[str]:
        """Say what is enforced where, with `details` under each rule. No line names an entry."""
        lines = []
        for rule in self.rules:
            lines += [_describe(rule), *(f"  {detail}" for detail in details(rule))]
        if not any(rule.size for rule in self.rules):
            lines.append("nothing is enforced")
        lines += [f"skipped: {reason}" for reason in self.skipped]
        lines += [f"upstream: {prefix} goes to {url}" for prefix, url in self.upstreams]
        if self.ignored_keys:
            lines.append(f"ignored: top-level keys {_listed(self.ignored_keys)}")
        if self.pass_through:
            lines.append(f"not screened: paths {_listed(self.pass_through)}")
        if self.skip_fields:
            lines.append(f"not screened: fields {_listed(tuple(sorted(self.skip_fields)))}")
        lines.append(
            f"limits: requests {self.max_request_bytes:,} bytes,"
            f" responses {self.max_response_bytes:,} bytes"
        )
        return lines


def _describe(rule: Rule) -> str:
    noun = "allowed tone" if rule.guard._judges_tone else "word"
    name = rule.plugin if rule.id == rule.plugin else f"{rule.id}: {rule.plugin}"
    verb = "masks" if rule.masks else "blocks" if rule.blocking else "monitors"
    return (
        f"{name} ({rule.stage}): {verb}"
        f" {'requests' if rule.stage == 'before_request' else 'responses'}"
        f" on {'every path' if rule.paths is None else _listed(rule.paths)},"
        f" {rule.size:,} {noun}{'' if rule.size == 1 else 's'}"
    ) + "".join(f"; {option}" for option in _options(rule))


def _options(rule: Rule) -> Iterator[str]:
    if rule.scope is not None and rule.scope.roles is not None:
        yield f"only the messages of {_listed(tuple(r for r in ROLES if r in rule.scope.roles))}"
    if rule.scope is not None and rule.scope.last_turn:
        yield "only the last turn"
    if rule.masks:
        yield f"writes {'stars' if rule.replacement is None else repr(rule.replacement)}"
    if rule.status is not None:
        yield f"refuses with status {rule.status}"
    if rule.message is not None:
        yield f"a refusal says {rule.message!r}"


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(name if name.isprintable() else repr(name) for name in names)
