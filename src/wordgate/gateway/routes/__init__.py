"""Which API a path belongs to, and how that API writes its bodies, streams and errors.

The tables name only the exceptions: what is skipped, and what is read in a special way. Any
other string is screened. The tests hold them to the official SDKs' type definitions.
"""

import re
from dataclasses import replace

from wordgate.gateway._native.shape import Numbers, Reading, Shape
from wordgate.gateway.framing import Syntax
from wordgate.gateway.routes import anthropic, common, gemini, ollama, openai, relayed, responses
from wordgate.gateway.routes.route import ERROR_REPLY, Framing, Route
from wordgate.gateway.routes.unknown import PART_LISTS, PARTS, UNKNOWN_BODY

__all__ = ["ERROR_REPLY", "FORM_FILES", "UNKNOWN", "Route", "find_route"]

# Servers that imitate an API often end its streams with OpenAI's `[DONE]`, whichever it is.
_EVENTS = Framing(Syntax.SERVER_SENT_EVENTS, terminator=b"[DONE]", name_field="type")
_ANY_EVENTS = replace(_EVENTS, allows_plain_data=True)


def _events_ending(pattern: bytes) -> Framing:
    return replace(_EVENTS, end=re.compile(pattern))


_CHUNKS = _events_ending(rb'data: ?\[DONE\]|"finish_reason": ?"\w|"error": ?[{"]')
_RESPONSE_EVENTS = _events_ending(rb'"type": ?"(response\.(completed|incomplete|failed)|error)"')
_MESSAGE_EVENTS = _events_ending(rb'"type": ?"(message_stop|error)"')
_VECTORS = re.compile(
    rb'"object":\s*"(list|embedding)"|"embeddings?":|(^|"(values|predictions)":)\s*\[[\s\[]*-?\d'
)
_LABELS = common.obj("object model")

UNKNOWN = Route(
    UNKNOWN_BODY, relayed.REPLY, relayed.EVENT, _ANY_EVENTS, error_reply=UNKNOWN_BODY, is_api=False
)
_API = replace(UNKNOWN, error_reply=ERROR_REPLY, is_api=True)

_CHAT = Route(openai.CHAT_REQUEST, openai.CHAT_REPLY, openai.CHUNK, _CHUNKS)
_COMPLETIONS = Route(openai.COMPLETION_REQUEST, openai.COMPLETION_REPLY, openai.CHUNK, _CHUNKS)
_EMBEDDINGS = Route(
    openai.EMBEDDING_REQUEST,
    openai.EMBEDDING_REPLY,
    UNKNOWN.event,
    _EVENTS,
    vectors=_VECTORS,
    beside_vectors=_LABELS,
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

# A line that is no request of a batch is an example for fine-tuning, or the user's own record.
_RECORD = Shape(user_keys=True, recursive=True)
_RECORD.fields.update(
    common.each(PART_LISTS, Shape(user_keys=True, rest=_RECORD, joins=PARTS))
    | {"role": UNKNOWN_BODY.fields["role"]}
)
_BATCH_LINE = Shape(
    Reading.JSON_PROSE,
    fields=_RECORD.fields,
    user_keys=True,
    rest=_RECORD,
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
_NATIVE_FIELDS = UNKNOWN_BODY.fields | common.TOKEN_PROMPTS | {"prompt": common.TEXT_OR_TOKENS}
_NATIVE_INPUT = Shape(numbers=Numbers.REFUSE, fields=common.TEXT_OR_TOKENS.fields)
_NATIVE_REQUEST = Shape(
    fields=_NATIVE_FIELDS
    | common.each("input_prefix input_suffix text_1 text_2", common.TEXT_OR_TOKENS)
    | common.each("input inputs content", _NATIVE_INPUT),
    rest=UNKNOWN_BODY,
)
_NATIVE = replace(UNKNOWN, request=_NATIVE_REQUEST)
# An application's own model takes numbers and images as its input, and needs no `model` named.
_NATIVE_OR_OWN = replace(
    UNKNOWN,
    request=Shape(
        signature={"model": str, "text_1": list, "text_2": list},
        inner=_NATIVE_REQUEST,
        otherwise=Shape(fields=_NATIVE_FIELDS, rest=UNKNOWN_BODY),
    ),
)

_VERSION = r"/(v1|openai)"
_BY_PATH_END = {
    r"/chat/completions(/chatcmpl-[^/]*)?": _CHAT,
    r"/completions": _COMPLETIONS,
    r"/api/embed(dings)?": replace(_OLLAMA, vectors=_VECTORS, beside_vectors=_LABELS),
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
    _VERSION + r"/(realtime|live)(/.*)?|[./]BidiGenerate\w+": _API,
    r"/(v1beta|voice-live|openai/deployments/[^/]*)/realtime": _API,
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
    r"/(embed|embedding|pooling)": replace(_NATIVE, vectors=_VECTORS),
    r"/(completion|infill)": _NATIVE,
    r"/invocations": replace(_NATIVE_OR_OWN, vectors=_VECTORS),
    r"/(generate|classify|score)": _NATIVE_OR_OWN,
    r"/upload/v1\w*/files|/api/blobs/[^/]*": replace(UNKNOWN, takes_files=True),
}
_ROUTES = [(re.compile(rf"({end})\Z", re.IGNORECASE), route) for end, route in _BY_PATH_END.items()]

# An application's path may end in one of these words by chance, as /survey/responses does.
_PLAIN_WORDS = ("/completions", "/embeddings", "/responses", "/conversations", "/images", "/audio")
_PROVIDERS_PREFIX = re.compile(r"(^|/v\d\w*|/(openai|deployments|engines)(/.*)?)\Z")


def find_route(normalised_path: str) -> Route:
    path = normalised_path.lower()
    for pattern, route in _ROUTES:
        if (end := pattern.search(path)) is None:
            continue
        if end[0].startswith(_PLAIN_WORDS) and not _PROVIDERS_PREFIX.search(path[: end.start()]):
            return _as_look_alike(route)
        # Under another prefix, such as /api/v1, an `output` or a `content` shows too little.
        if route in (_RESPONSES, _MESSAGES) and not path.startswith(("/v1/res", "/v1/mes")):
            return replace(route, reply=relayed.reply_or(route.reply))
        return route
    return UNKNOWN


def _as_look_alike(route: Route) -> Route:
    return replace(
        route,
        request=common.skipping_nothing(route.request),
        reply=relayed.reply_or(route.reply),
        event=relayed.EVENT,
        framing=replace(route.framing, allows_plain_data=True),
        error_reply=UNKNOWN.error_reply,
        beside_vectors=UNKNOWN.beside_vectors,
    )
