"""An application's own route often relays a provider's bodies and events, which show their kind."""

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.routes import anthropic, gemini, openai, responses
from wordgate.gateway.routes.common import each, skipping_nothing
from wordgate.gateway.routes.speakers import narrow_chat
from wordgate.gateway.routes.unknown import OWN_EVENT, UNKNOWN_BODY

REQUEST = Shape(
    fields=anthropic.REQUEST.fields,
    signature={"anthropic_version": str},
    otherwise=openai.CHAT_REQUEST,
    narrow=narrow_chat,
)
"""For Vertex's `:rawPredict`, which takes the body of the model's own API."""

_KINDS = ("object", "type")
_REPLIES = {
    "chat.completion": Shape(proof={"choices": list}, inner=openai.CHAT_REPLY),
    "text_completion": Shape(proof={"choices": list}, inner=openai.COMPLETION_REPLY),
    "response": Shape(proof={"id": str, "output": list}, inner=responses.REPLY),
    "message": Shape(
        proof={"role": "assistant", "content": list, "usage": dict}, inner=anthropic.REPLY
    ),
}
REPLY = Shape(fields=UNKNOWN_BODY.fields, rest=UNKNOWN_BODY, tags=_KINDS, variants=_REPLIES)


def reply_or(shape: Shape) -> Shape:
    """A provider's reply that shows its kind, or else `shape` with nothing skipped."""
    return Shape(tags=_KINDS, variants=_REPLIES, inner=skipping_nothing(shape))


EVENT = Shape(
    fields=gemini.EVENT.fields,
    rest=OWN_EVENT,
    signature={"modelVersion": str},
    otherwise=OWN_EVENT,
    tags=("type", "object"),
    variants=responses.EVENTS
    | anthropic.EVENTS
    | each("chat.completion.chunk text_completion", openai.CHUNK)
    | {"error": OWN_EVENT},
)
