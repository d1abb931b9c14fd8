"""Which API a path belongs to, and the shapes of that API's requests, replies and events.

The tables name only the exceptions: what is skipped, and what is read in a special way. Any
other string is screened. The tests hold them to the official SDKs' type definitions.
"""

import re
from dataclasses import dataclass

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.routes import anthropic, common, openai, responses


@dataclass(frozen=True)
class Route:
    request: Shape
    reply: Shape | None
    """None where a successful reply holds no text."""
    event: Shape
    anthropic_errors: bool = False
    returns_audio: bool = False
    stream_end: re.Pattern[bytes] | None = None
    """Found in a streamed reply that ran to its end, or that says why it did not."""


ERROR_REPLY = common.obj("type request_id", error=common.ERROR)

# An application's own route often relays a provider's replies and events, which name their kind.
UNKNOWN = Route(
    common.UNKNOWN_BODY,
    Shape(
        fields=common.UNKNOWN_BODY.fields,
        rest=common.UNKNOWN_BODY,
        tags=("object",),
        variants={"chat.completion": openai.CHAT_REPLY, "text_completion": openai.COMPLETION_REPLY},
    ),
    Shape(
        fields=common.OWN_EVENT.fields | {"choices": openai.CHUNK.fields["choices"]},
        rest=common.OWN_EVENT,
        tags=("type", "object"),
        variants=responses.EVENTS
        | anthropic.EVENTS
        | common.each("chat.completion.chunk text_completion", openai.CHUNK),
    ),
)

_CHUNKS_END = re.compile(rb'data: ?\[DONE\]|"finish_reason": ?"\w|"error": ?[{"]')
_RESPONSE_END = re.compile(rb'"type": ?"(response\.(completed|incomplete|failed)|error)"')
_MESSAGE_END = re.compile(rb'"type": ?"(message_stop|error)"')

_BY_PATH_END = {
    r"/chat/completions(/chatcmpl-[^/]*)?": Route(
        openai.CHAT_REQUEST, openai.CHAT_REPLY, openai.CHUNK, stream_end=_CHUNKS_END
    ),
    r"/completions": Route(
        openai.COMPLETION_REQUEST, openai.COMPLETION_REPLY, openai.CHUNK, stream_end=_CHUNKS_END
    ),
    r"/embeddings": Route(openai.EMBEDDING_REQUEST, None, UNKNOWN.event),
    r"/responses(/compact|/input_tokens|/resp_[^/]*(/cancel)?)?": Route(
        responses.REQUEST, responses.REPLY, responses.EVENT, stream_end=_RESPONSE_END
    ),
    r"/images/(generations|edits|variations)": Route(
        openai.IMAGE_REQUEST, openai.IMAGE_REPLY, openai.IMAGE_REPLY
    ),
    r"/audio/speech": Route(
        openai.SPEECH_REQUEST, openai.SPEECH_EVENT, openai.SPEECH_EVENT, returns_audio=True
    ),
    r"(/v1/messages|/messages/count_tokens)": Route(
        anthropic.REQUEST,
        anthropic.REPLY,
        anthropic.EVENT,
        anthropic_errors=True,
        stream_end=_MESSAGE_END,
    ),
}
_ROUTES = [(re.compile(rf"{end}\Z", re.IGNORECASE), route) for end, route in _BY_PATH_END.items()]


def find_route(normalised_path: str) -> Route:
    return next((route for end, route in _ROUTES if end.search(normalised_path)), UNKNOWN)
