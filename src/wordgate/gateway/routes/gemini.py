"""Gemini's own API, at Google and on Vertex. It takes each field's name in two spellings."""

import re
from typing import Any

from wordgate.gateway._native.shape import Effect, Extent, Fragment, Join, Order, Reading, Shape
from wordgate.gateway.rejection import ErrorForm, Rejection
from wordgate.gateway.routes.common import (
    ALTERNATIVES,
    ARGUMENTS,
    FILE,
    OPAQUE,
    PROSE,
    SCHEMA,
    TOOL_DATA,
    USER_DATA,
    Fields,
    each,
    reasoning_fragment,
    skip,
)
from wordgate.gateway.routes.speakers import narrow_gemini
from wordgate.gateway.routes.unknown import OWN_EVENT


class Errors(ErrorForm):
    def body(self, rejection: Rejection) -> dict[str, Any]:
        status = "INTERNAL" if rejection.status >= 500 else "INVALID_ARGUMENT"
        return {"error": {"code": rejection.status, "message": rejection.message, "status": status}}

    def event(self, rejection: Rejection) -> bytes:
        """Google's SDK takes an `event:` line for broken JSON."""
        return b"data: " + rejection.as_json() + b"\n\n"


def _spelt(fields: Fields) -> Fields:
    """Adds `inline_data` for `inlineData`."""
    return fields | {re.sub("(?=[A-Z])", "_", name).lower(): fields[name] for name in fields}


def _obj(skipped: str = "", /, **fields: Shape) -> Shape:
    return Shape(fields=_spelt(skip(skipped) | fields))


_PARTS = Join("text", tag="thought", bare_kind="text", visible_kinds=frozenset([None]), mixes=False)
_MEDIA = {"inlineData": _obj("mimeType", data=FILE), "fileData": _obj("mimeType fileUri")}
_PART = (
    skip("thoughtSignature")
    | _MEDIA
    | each("mediaResolution videoMetadata", OPAQUE)
    | {
        "text": PROSE,
        "partMetadata": USER_DATA,
        "functionCall": _obj("id", args=ARGUMENTS),
        "functionResponse": _obj("id scheduling", response=TOOL_DATA, parts=_obj(**_MEDIA)),
        "toolCall": _obj("id toolType", args=ARGUMENTS),
        "toolResponse": _obj("id toolType", response=TOOL_DATA),
        "executableCode": _obj("id language", code=PROSE),
        "codeExecutionResult": _obj("id outcome"),
    }
)
_CONTENT = _obj(
    "role", parts=Shape(Reading.PROSE, fields=_spelt(_PART), joins=_PARTS, visible=True)
)
_SCHEMAS = each("parameters parametersJsonSchema response responseJsonSchema", SCHEMA)
_REQUEST_FIELDS = (
    skip("model cachedContent taskType serviceTier ttl expireTime")
    | each("contents content systemInstruction", _CONTENT)
    | {
        "tools": _obj(functionDeclarations=_obj("behavior", description=PROSE, **_SCHEMAS)),
        "toolConfig": _obj(functionCallingConfig=_obj("mode")),
        "safetySettings": _obj("category threshold method"),
        "labels": USER_DATA,
        "generationConfig": _obj(
            "responseMimeType responseModalities mediaResolution",
            thinkingConfig=_obj("thinkingLevel"),
            speechConfig=_obj("languageCode", voiceConfig=OPAQUE),
            **each("responseSchema responseJsonSchema", SCHEMA),
        ),
    }
)
REQUEST = Shape(
    fields=_spelt(_REQUEST_FIELDS),
    signature=dict.fromkeys(["contents", "content", "systemInstruction"], (list, dict)),
    narrow=narrow_gemini,
)
"""Also for counting tokens, caching and embedding, which may each wrap it."""
REQUEST.fields.update(_spelt(each("requests generateContentRequest", REQUEST)))

BATCH_REQUEST = _obj(
    batch=_obj(
        "model",
        inputConfig=_obj(
            "fileName", requests=_obj(requests=_obj(request=REQUEST, metadata=USER_DATA))
        ),
    )
)

_RATINGS = _obj("category probability severity")
_ENVELOPE = skip("modelVersion responseId createTime") | {
    "usageMetadata": OPAQUE,
    "promptFeedback": _obj("blockReason", safetyRatings=_RATINGS),
    "error": _obj("status"),
}
_SIGNATURE = {"candidates": list, "promptFeedback": dict, "usageMetadata": dict, "error": dict}


def _reply(content: Shape, otherwise: Shape | None = None) -> Shape:
    candidate = {
        "content": content,
        "finishReason": Shape(Reading.SKIP, effect=Effect.FINISH_CHOICE),
        "safetyRatings": _RATINGS,
        "logprobsResult": _obj(topCandidates=_obj(candidates=ALTERNATIVES)),
    }
    candidates = Shape(fields=_spelt(candidate), rest=otherwise, is_choice=True, choice="index")
    fields = _spelt(_ENVELOPE | {"candidates": candidates})
    return Shape(fields=fields, rest=otherwise, signature=_SIGNATURE, otherwise=otherwise)


REPLY = _reply(_CONTENT)

_ARGUMENT = Shape(Reading.PROSE, fragment=Fragment(order=Order.ARGUMENTS, extent=Extent.PART))
_STREAMED_CALL = _obj(
    "id",
    args=ARGUMENTS,
    partialArgs=Shape(fields=_spelt({"stringValue": _ARGUMENT}), part="jsonPath"),
)
_ANSWER = Shape(Reading.PROSE, fragment=Fragment("text"), visible=True)
_STREAMED_PART = Shape(
    fields=_spelt(_PART | {"text": _ANSWER, "functionCall": _STREAMED_CALL}),
    tags=("thought",),
    variants={True: _obj(**_PART | {"text": reasoning_fragment("thought")})},
)
EVENT = _reply(_obj("role", parts=_STREAMED_PART), otherwise=OWN_EVENT)
