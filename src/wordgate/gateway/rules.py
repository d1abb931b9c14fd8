"""A policy's settings, once they have been read and checked."""

from dataclasses import dataclass
from typing import Literal

from wordgate.guards.base import Guard

Stage = Literal["before_request", "after_request"]

DEFAULT_MAX_REQUEST_BYTES = 10 * 2**20
DEFAULT_MAX_RESPONSE_BYTES = 64 * 2**20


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


@dataclass(frozen=True)
class Config:
    rules: tuple[Rule, ...]
    max_request_bytes: int
    max_response_bytes: int
    pass_through: tuple[str, ...]
    skip_fields: frozenset[str]
    skipped: tuple[str, ...]
    """What the file lists and this policy does not run, each with the reason."""

    def describe(self) -> list[str]:
        """Say what is enforced where. No line names an entry."""
        lines = [_describe(rule) for rule in self.rules]
        if not any(rule.size for rule in self.rules):
            lines.append("nothing is enforced")
        lines += [f"skipped: {reason}" for reason in self.skipped]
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
