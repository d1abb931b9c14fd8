"""Ollama's own API. Applications often use the same paths, so each shape has a fallback."""

from typing import Any

from wordgate.gateway._native.shape import Effect, Fragment, Reading, Shape
from wordgate.gateway.rejection import ErrorForm, Rejection
from wordgate.gateway.routes import openai, relayed
from wordgate.gateway.routes.common import (
    LOGPROBS,
    MEDIA_TEXT_OR_TOKENS,
    PROSE,
    SCHEMA,
    TEXT_OR_TOKENS,
    Fields,
    Signature,
    each,
    reasoning_fragment,
    skip,
    streamed_logprobs,
)
from wordgate.gateway.routes.speakers import narrow_chat
from wordgate.gateway.routes.unknown import GUESS, OWN_EVENT, UNKNOWN_BODY


class Errors(ErrorForm):
    def body(self, rejection: Rejection) -> dict[str, Any]:
        return {"error": rejection.message}


_MESSAGE = openai.message_with(skip("images") | {"thinking": PROSE})

REQUEST = Shape(
    fields=UNKNOWN_BODY.fields
    | skip("model keep_alive think images")
    | each("prompt context", TEXT_OR_TOKENS)
    | each("system suffix template", PROSE)
    | {
        "input": MEDIA_TEXT_OR_TOKENS,
        "messages": _MESSAGE,
        "tools": openai.TOOL,
        "format": Shape(known=frozenset(["json"]), tags=("type",), variants={"object": SCHEMA}),
    },
    rest=UNKNOWN_BODY,
    signature={"model": str},
    otherwise=UNKNOWN_BODY,
    narrow=narrow_chat,
)

_ENVELOPE = skip("model created_at done_reason image")
_SIGNATURE = {"done": bool}
_PROOF: Signature = {"model": str, "created_at": str}
_TEXT = Shape(Reading.PROSE, visible=True)
REPLY = Shape(
    fields=_ENVELOPE
    | {"message": _MESSAGE, "response": _TEXT, "thinking": PROSE, "logprobs": LOGPROBS},
    is_choice=True,
    signature=_SIGNATURE,
    otherwise=relayed.REPLY,
    proof=_PROOF,
)

_ANSWER = Shape(Reading.PROSE, fragment=Fragment("answer"), visible=True, rest=OWN_EVENT)
_THINKING: Fields = {"thinking": reasoning_fragment()}
EVENT = Shape(
    fields=_ENVELOPE
    | _THINKING
    | {
        "message": Shape(
            fragment=GUESS,
            fields=_MESSAGE.fields | _THINKING | {"content": _ANSWER},
            rest=OWN_EVENT,
        ),
        "response": _ANSWER,
        "logprobs": streamed_logprobs("answer"),
        "done_reason": Shape(Reading.SKIP, effect=Effect.FINISH_ALL),
    },
    rest=OWN_EVENT,
    signature=_SIGNATURE,
    otherwise=relayed.EVENT,
    proof=_PROOF,
    spelling="context",
)
