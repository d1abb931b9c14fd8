"""An application's own route often relays a provider's bodies and events, which show their kind."""

from wordgate.gateway._native.shape import Shape
from wordgate.gateway.routes import anthropic, gemini, openai, responses
from wordgate.gateway.routes.common import each
from wordgate.gateway.routes.speakers import narrow_chat
from wordgate.gateway.routes.unknown import OWN_EVENT, UNKNOWN_BODY

REQUEST = Shape(
    fields=anthropic.REQUEST.fields,
    signature={"anthropic_version": str},
    otherwise=openai.CHAT_REQUEST,
    narrow=narrow_chat,
)
"""For Vertex's `:rawPredict`, which takes the body of the model's own API."""

REPLY = Shape(
    fields=UNKNOWN_BODY.fields,
    rest=UNKNOWN_BODY,
    tags=("object", "type"),
    variants={
        "chat.completion": openai.CHAT_REPLY,
        "text_completion": openai.COMPLETION_REPLY,
        "response": responses.REPLY,
        "message": anthropic.REPLY,
    },
)

EVENT = Shape(
    fields=gemini.EVENT.fields,
    rest=OWN_EVENT,
    signature={"modelVersion": str},
    otherwise=OWN_EVENT,
    tags=("type", "object"),
    variants=responses.EVENTS
    | anthropic.EVENTS
    | each("chat.completion.chunk text_completion", openai.CHUNK),
)
