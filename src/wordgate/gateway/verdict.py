"""What a policy decided about a body, and why. These values are for the operator, not a client."""

from dataclasses import dataclass, field
from typing import Any, Literal

from wordgate.gateway.rejection import Rejection

Action = Literal["blocked", "masked", "monitored", "unreadable", "error"]


@dataclass(frozen=True, slots=True)
class Finding:
    """One thing that a rule did not pass. Its `repr` leaves the entry out."""

    rule: str
    """The rule's `id`."""
    entry: str | None = field(repr=False)
    """As its list spells it. None for a tone, and for content that could not be screened."""
    location: str | None
    """As in `messages[0].content`. None if the finding is about the whole body or stream."""
    action: Action
    category: str | None = None
    """The entry's, if its list gives one."""
    cause: Exception | None = field(default=None, repr=False, compare=False)
    """The guard's own ValidationError, or why screening was impossible. It quotes nothing."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """Send `body` on if `rejection` is None. Its `repr` leaves the body out."""

    rejection: Rejection | None
    body: Any = field(repr=False)
    """The object that was given or, if anything was masked, a copy: bytes for bytes."""
    findings: tuple[Finding, ...] = ()
    """In the order of the rules, and for each rule in the order of the body."""
