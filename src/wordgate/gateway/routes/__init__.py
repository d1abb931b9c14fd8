"""Which API a path belongs to, and how that API writes its bodies, streams and errors.

The tables name only the exceptions: what is skipped, and what is read in a special way. Any
other string is screened. The tests hold them to the official SDKs' type definitions.
"""

import re
from dataclasses import replace

from wordgate.gateway._native.shape import Reading, Shape
from wordgate.gateway.framing import Syntax
from wordgate.gateway.routes import anthropic, common, gemini, ollama, openai, relayed, responses
from wordgate.gateway.routes.route import Framing, Route
from wordgate.gateway.routes.unknown import UNKNOWN_BODY

__all__ = ["ERROR_REPLY", "FORM_FILES", "UNKNOWN", "Route", "find_route"]

# Servers that imitate an API often end its streams with OpenAI's `[DONE]`, whichever it is.
_EVENTS = Framing(Syntax.SERVER_SENT_EVENTS, terminator=b"[DONE]", name_field="type")
_ANY_EVENTS = replace(_EVENTS, allows_plain_data=True)


def _events_ending(pattern: bytes) -> Framing:
    return replace(_EVENTS, end=re.compile(pattern))


_CHUNKS = _events_ending(rb'data: ?\[DONE\]|"finish_reason": ?"\w|"error": ?[{"]')
_RESPONSE_EVENTS = _events_ending(rb'"type": ?"(response\.(completed|incomplete|failed)|error)"')
_MESSAGE_EVENTS = _events_ending(rb'"type": ?"(message_stop|error)"')
_VECTORS = re.compile(rb'"object":\s*"(list|embedding)"|"(embeddings?|values)":\s*\[[\s\[]*-?\d')

ERROR_REPLY = common.obj("type request_id", error=common.ERROR)
UNKNOWN = Route(UNKNOWN_BODY, relayed.REPLY, relayed.EVENT, _ANY_EVENTS, is_api=False)
_API = replace(UNKNOWN, is_api=True)

_CHAT = Route(openai.CHAT_REQUEST, openai.CHAT_REPLY, openai.CHUNK, _CHUNKS)
_COMPLETIONS = Route(openai.COMPLETION_REQUEST, openai.COMPLETION_REPLY, openai.CHUNK, _CHUNKS)
_EMBEDDINGS = Route(
    openai.EMBEDDING_REQUEST, openai.EMBEDDING_REPLY, UNKNOWN.event, _EVENTS, vectors=_VECTORS
)
_RESPONSES = Route(responses.REQUEST, responses.REPLY, responses.EVENT, _RESPONSE_EVENTS)
_MESSAGES = Route(
    anthropic.REQUEST, anthropic.REPLY, anthropic.EVENT, _MESSAGE_EVENTS, anthropic.Errors()
)
_GEMINI = Route(gemini.REQUEST, gemini.REPLY, gemini.EVENT, _EVENTS, gemini.Errors())
_OLLAMA = Route(
    ollama.REQUEST,
    ollama.REPLY,
    ollama.EVENT,
    replace(_ANY_EVENTS, syntax=Syntax.JSON_LINES),
    ollama.Errors(),
    is_api=False,
)

_BATCH_LINE = Shape(
    Reading.JSON_PROSE,
    user_keys=True,
    rest=common.USER_DATA,
    tags=("url",),
    variants={
        version + path: common.obj("custom_id method url", body=route.request)
        for version in ("", "/v1")
        for path, route in {
            "/chat/completions": _CHAT,
            "/completions": _COMPLETIONS,
            "/embeddings": _EMBEDDINGS,
            "/responses": _RESPONSES,
        }.items()
    },
)
FORM_FILES = common.obj(file=_BATCH_LINE, filename=common.TEXT)
"""For the files of a multipart form: their names, their texts and the requests of a batch."""

# The lines of a downloaded file are whole replies, and no pieces of one text.
_BATCH_RESULT = common.obj(
    "id custom_id", response=common.obj("request_id", body=relayed.REPLY), error=common.ERROR
)
_DOWNLOAD = Shape(
    fields=_BATCH_RESULT.fields | anthropic.BATCH_RESULT.fields,
    signature={"custom_id": str},
    otherwise=common.USER_DATA,
)

# llama.cpp, vLLM, SGLang and TEI, beside their copies of OpenAI's routes.
_NATIVE_PROMPTS = "prompt input inputs content input_prefix input_suffix text_1 text_2"
_NATIVE_REQUEST = Shape(
    fields=UNKNOWN_BODY.fields
    | common.TOKEN_PROMPTS
    | common.each(_NATIVE_PROMPTS, common.TEXT_OR_TOKENS),
    rest=UNKNOWN_BODY,
)
_NATIVE = replace(UNKNOWN, request=_NATIVE_REQUEST)

_VERSION = r"/(v1|openai)"
_BY_PATH_END = {
    r"/chat/completions(/chatcmpl-[^/]*)?": _CHAT,
    r"/completions": _COMPLETIONS,
    r"/api/embed(dings)?": replace(_OLLAMA, vectors=_VECTORS),
    r"/embeddings": _EMBEDDINGS,
    r"/responses(/compact|/input_tokens|/resp_[^/]*(/cancel)?)?": _RESPONSES,
    r"/conversations(/conv_[^/]*(/items)?)?|/v1/conversations/[^/]*/items"
    r"|/responses/[^/]*/input_items": replace(
        UNKNOWN, request=responses.CONVERSATION, reply=responses.CONVERSATION
    ),
    r"/images/(generations|edits|variations)": Route(
        openai.IMAGE_REQUEST, openai.IMAGE_REPLY, openai.IMAGE_EVENT, _EVENTS
    ),
    r"/audio/speech": Route(
        openai.SPEECH_REQUEST, UNKNOWN_BODY, openai.SPEECH_EVENT, _EVENTS, returns_media=True
    ),
    r"/audio/(transcriptions|translations)": replace(_API, request=openai.TRANSCRIPTION_REQUEST),
    _VERSION + r"/(files|uploads(/[^/]*/parts)?)": replace(_API, request=openai.UPLOAD),
    _VERSION + r"/(messages/batches/[^/]*/results|(containers|files|skills|videos)/.*/content)"
    r"|/files/[^/]*:download": Route(
        UNKNOWN_BODY, _DOWNLOAD, _DOWNLOAD, _ANY_EVENTS, returns_media=True, returns_files=True
    ),
    _VERSION + r"/realtime/calls": replace(_API, takes_files=True),
    _VERSION + r"/(realtime|live)(/.*)?|\.BidiGenerate\w+": _API,
    r"/agents/sessions(/.*)?": replace(
        UNKNOWN, event=openai.SESSION_EVENT, framing=replace(_ANY_EVENTS, ignores_errors=True)
    ),
    r"/v1/sessions/.*/stream": replace(UNKNOWN, event=anthropic.SESSION_EVENT),
    r"/v1/messages|/messages/count_tokens|/anthropic/models/[^/]*:(stream)?rawPredict": _MESSAGES,
    r"/messages/batches": replace(_API, request=anthropic.BATCH_REQUEST, errors=_MESSAGES.errors),
    r":(stream)?rawPredict": replace(_API, request=relayed.REQUEST),
    r":streamGenerateContent": replace(_GEMINI, framing=replace(_EVENTS, syntax=Syntax.JSON_ARRAY)),
    r":(generateContent|countTokens)|/cachedContents": _GEMINI,
    r":(embedContent|batchEmbedContents)": replace(_GEMINI, vectors=_VECTORS),
    r":batchGenerateContent": replace(_GEMINI, request=gemini.BATCH_REQUEST),
    r"/api/(chat|generate)": _OLLAMA,
    r"/(embed|embedding|pooling|invocations)": replace(_NATIVE, vectors=_VECTORS),
    r"/(completion|infill|generate|classify|score)": _NATIVE,
    r"/upload/v1\w*/files|/api/blobs/[^/]*": replace(UNKNOWN, takes_files=True),
}
_ROUTES = [(re.compile(rf"({end})\Z", re.IGNORECASE), route) for end, route in _BY_PATH_END.items()]


def find_route(normalised_path: str) -> Route:
    return next((route for end, route in _ROUTES if end.search(normalised_path)), UNKNOWN)
