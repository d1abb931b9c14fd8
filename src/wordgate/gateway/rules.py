"""A policy's settings, once they have been read and checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from wordgate.guards.base import Guard
from wordgate.guards.catalogue import Settings

Stage = Literal["before_request", "after_request"]

DEFAULT_MAX_REQUEST_BYTES = 10 * 2**20
DEFAULT_MAX_RESPONSE_BYTES = 64 * 2**20
# The parser keeps the GIL, for up to half a microsecond a value. A request with 2,000 messages and
# 128 tools has about 50,000 values; a reply has about 50 a token, with five logprobs for each.
DEFAULT_MAX_REQUEST_VALUES = 100_000
DEFAULT_MAX_RESPONSE_VALUES = 1_000_000


@dataclass(frozen=True, eq=False)
class Rule:
    """One enabled item of `plugins`."""

    plugin: str
    stage: Stage
    guard: Guard
    blocking: bool
    paths: tuple[str, ...] | None
    """None for every path."""
    size: int
    """How many words or tones it lists. A rule with none does nothing."""
    settings: Settings = field(default_factory=Settings, repr=False)
    """The lists that its guard was built from, if it was read from a config."""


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
    return (
        f"{rule.plugin} ({rule.stage}): {'blocks' if rule.blocking else 'monitors'}"
        f" {'requests' if rule.stage == 'before_request' else 'responses'}"
        f" on {'every path' if rule.paths is None else _listed(rule.paths)},"
        f" {rule.size:,} {noun}{'' if rule.size == 1 else 's'}"
    )


def _listed(names: tuple[str, ...]) -> str:
    return ", ".join(name if name.isprintable() else repr(name) for name in names)
