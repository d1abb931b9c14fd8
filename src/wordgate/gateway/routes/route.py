"""What the gateway must know of an API. The code that reads traffic learns it only from here."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.rejection import ErrorForm


class Syntax(Enum):
    """How a stream's bytes are cut into events."""

    SERVER_SENT_EVENTS = auto()
    JSON_LINES = auto()
    PLAIN_TEXT = auto()


@dataclass(frozen=True)
class Framing:
    """What surrounds the JSON values of an API's streams."""

    syntax: Syntax
    """The API's own. Over HTTP, a reply that shows another syntax is read in that one."""
    terminator: bytes | None = None
    """The data, not JSON, of an event that ends the reply's text."""
    name_field: str | None = None
    """The field that repeats a server-sent event's name, which then needs no screening."""
    allows_plain_data: bool = False
    """No client expects JSON here, so a reply or an event's data may be any text."""
    end: re.Pattern[bytes] | None = None
    """Found in a streamed reply that ran to its end, or that says why it did not."""


@dataclass(frozen=True)
class Route:
    request: Shape
    reply: Shape | None
    """None where a successful reply holds no text."""
    event: Shape
    framing: Framing
    errors: ErrorForm = field(default_factory=ErrorForm)
    returns_audio: bool = False
