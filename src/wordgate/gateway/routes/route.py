"""What the gateway must know of an API. The code that reads traffic learns it only from here."""

import re
from dataclasses import dataclass, field

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.framing import Syntax
from wordgate.gateway.rejection import ErrorForm
from wordgate.gateway.routes.common import ERROR, TEXT, obj

ERROR_REPLY = obj("type request_id", error=ERROR)


@dataclass(frozen=True)
class Framing:
    """What surrounds the JSON values of an API's streams."""

    syntax: Syntax
    """The API's own. A reply that shows another syntax is read in that one."""
    terminator: bytes | None = None
    """The data, not JSON, of an event that ends the reply's text."""
    name_field: str | None = None
    """The field that repeats a server-sent event's name, which then needs no screening."""
    allows_plain_data: bool = False
    """No client expects JSON here, so a reply or an event's data may be any text."""
    end: re.Pattern[bytes] | None = None
    """Found in a streamed reply that ran to its end, or that says why it did not."""
    ignores_errors: bool = False
    """Its client hands an error event on as it does any other, and raises nothing."""


@dataclass(frozen=True)
class Route:
    request: Shape
    reply: Shape
    event: Shape
    framing: Framing
    errors: ErrorForm = field(default_factory=ErrorForm)
    error_reply: Shape = ERROR_REPLY
    returns_media: bool = False
    returns_files: bool = False
    """What it returns may also be a text file, under any label."""
    takes_files: bool = False
    """A request's body may be a bare file."""
    vectors: re.Pattern[bytes] | None = None
    """Found near the start of a reply of embeddings, which may be far too long to parse."""
    beside_vectors: Shape = TEXT
    """For each member of such a reply that is a string."""
    is_api: bool = True
    """False where applications use the same path for their own forms, files and sockets."""

    def holds_vectors(self, reply: bytes | bytearray | memoryview) -> bool:
        """Whether a reply, or its beginning, is one of embeddings."""
        return self.vectors is not None and self.vectors.search(reply[:1024]) is not None
