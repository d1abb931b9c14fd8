"""Which API a path belongs to, and how that API writes its bodies, streams and errors.

The tables name only the exceptions: what is skipped, and what is read in a special way. Any
other string is screened. The tests hold them to the official SDKs' type definitions.
"""

import re
from dataclasses import replace

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.routes import anthropic, common, openai, responses
from wordgate.gateway.routes.route import Framing, Route, Syntax

__all__ = ["ERROR_REPLY", "UNKNOWN", "Route", "find_route"]

# Servers that imitate an API often end its streams with OpenAI's `[DONE]`, whichever it is.
_EVENTS = Framing(Syntax.SERVER_SENT_EVENTS, terminator=b"[DONE]", name_field="type")


def _events_ending(pattern: bytes) -> Framing:
    return replace(_EVENTS, end=re.compile(pattern))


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
    replace(_EVENTS, allows_plain_data=True),
)

_CHUNKS = _events_ending(rb'data: ?\[DONE\]|"finish_reason": ?"\w|"error": ?[{"]')
_RESPONSE_EVENTS = _events_ending(rb'"type": ?"(response\.(completed|incomplete|failed)|error)"')
_MESSAGE_EVENTS = _events_ending(rb'"type": ?"(message_stop|error)"')

_BY_PATH_END = {
    r"/chat/completions(/chatcmpl-[^/]*)?": Route(
        openai.CHAT_REQUEST, openai.CHAT_REPLY, openai.CHUNK, _CHUNKS
    ),
    r"/completions": Route(
        openai.COMPLETION_REQUEST, openai.COMPLETION_REPLY, openai.CHUNK, _CHUNKS
    ),
    r"/embeddings": Route(openai.EMBEDDING_REQUEST, None, UNKNOWN.event, _EVENTS),
    r"/responses(/compact|/input_tokens|/resp_[^/]*(/cancel)?)?": Route(
        responses.REQUEST, responses.REPLY, responses.EVENT, _RESPONSE_EVENTS
    ),
    r"/images/(generations|edits|variations)": Route(
        openai.IMAGE_REQUEST, openai.IMAGE_REPLY, openai.IMAGE_REPLY, _EVENTS
    ),
    r"/audio/speech": Route(
        openai.SPEECH_REQUEST, openai.SPEECH_EVENT, openai.SPEECH_EVENT, _EVENTS, returns_audio=True
    ),
    r"(/v1/messages|/messages/count_tokens)": Route(
        anthropic.REQUEST,
        anthropic.REPLY,
        anthropic.EVENT,
        _MESSAGE_EVENTS,
        anthropic.Errors(),
    ),
}
_ROUTES = [(re.compile(rf"{end}\Z", re.IGNORECASE), route) for end, route in _BY_PATH_END.items()]


def find_route(normalised_path: str) -> Route:
    return next((route for end, route in _ROUTES if end.search(normalised_path)), UNKNOWN)
