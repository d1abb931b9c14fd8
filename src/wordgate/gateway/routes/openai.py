"""OpenAI's chat completions, completions, embeddings, images and speech."""

from wordgate.gateway._native.shape import Effect, Extent, Fragment, Reading, Shape
from wordgate.gateway.routes.common import (
    ARGUMENTS,
    ARGUMENTS_FRAGMENT,
    CACHE_MARKS,
    CODE_FRAGMENT,
    ERROR,
    FILE,
    LOGPROBS,
    MEDIA_TEXT_OR_TOKENS,
    NO_TEXT,
    OPAQUE,
    PROSE,
    SCHEMA,
    TEXT_OR_TOKENS,
    TEXT_PARTS,
    TOKEN_PROMPTS,
    TOKENS,
    USER_DATA,
    WORD,
    Fields,
    each,
    obj,
    reasoning_fragment,
    signed,
    skip,
    streamed_logprobs,
    tagged,
    token_fragments,
    word_or_obj,
)
from wordgate.gateway.routes.speakers import narrow_chat
from wordgate.gateway.routes.unknown import OWN_EVENT, OWN_TOKENS, own_event_unless

CALL_OPTIONS = (
    TOKEN_PROMPTS
    | skip("model user safety_identifier service_tier prompt_cache_key prompt_cache_retention")
    | {
        "metadata": USER_DATA,
        "prompt_cache_options": obj("mode ttl comparison_response_id"),
        "moderation": obj("model", policy=obj(input=obj("mode"), output=obj("mode"))),
    }
)
_MODERATION_RESULT = obj("type model code", category_applied_input_types=OPAQUE)
_MODERATION_RESULT.fields["results"] = _MODERATION_RESULT
MODERATION = obj(input=_MODERATION_RESULT, output=_MODERATION_RESULT)
IMAGE_OPTIONS = skip("model background complexity moderation output_format quality size") | {
    "svg": obj("model", reasoning=obj("effort")),
    "svg_usage": obj("model"),
}

_VOICE = word_or_obj("id")
_REPLY_ENVELOPE = skip("id object model service_tier system_fingerprint obfuscation") | {
    "metadata": OPAQUE,
    "moderation": MODERATION,
    "error": ERROR,
}
_FINISH_REASON = Shape(Reading.SKIP, effect=Effect.FINISH_CHOICE)

# Chat completions

_PART = (
    CACHE_MARKS
    | each("text refusal", PROSE)
    | each("image_url video_url audio_url", word_or_obj("url detail"))
    | {"input_audio": obj("data format"), "file": obj("file_id", file_data=FILE)}
)
_CONTENT = tagged(
    _PART,
    {"prompt_embeds": each("data prompt_embeds", NO_TEXT)},
    Reading.PROSE,
    joins=TEXT_PARTS,
    visible=True,
)
_FUNCTION_CALL = obj(arguments=ARGUMENTS)
_MESSAGE_FIELDS = (
    skip("role tool_call_id")
    | CACHE_MARKS
    | each("refusal reasoning reasoning_content", PROSE)
    | {
        "content": _CONTENT,
        "audio": obj("id data", transcript=PROSE),
        "annotations": obj("type"),
        "images": obj(**_PART, type=WORD),
        "thinking_blocks": obj("type signature data", thinking=PROSE, **CACHE_MARKS),  # LiteLLM's
        "function_call": _FUNCTION_CALL,
        "tool_calls": obj("id type", function=_FUNCTION_CALL, custom=obj(input=PROSE)),
    }
)
_TOOL_RESULT = tagged(
    _PART | {"text": Shape(Reading.JSON_PROSE)}, {}, Reading.JSON_PROSE, joins=TEXT_PARTS
)


def message_with(extras: Fields) -> Shape:
    fields = _MESSAGE_FIELDS | extras
    result = Shape(fields=fields | {"content": _TOOL_RESULT})
    return Shape(fields=fields, tags=("role",), variants=each("tool function", result))


_MESSAGE = message_with({})
_FUNCTION = obj(description=PROSE, parameters=SCHEMA)
TOOL = obj(
    "type",
    function=_FUNCTION,
    custom=obj(description=PROSE, format=obj("type", grammar=obj("syntax"))),
    **CACHE_MARKS,
)

CHAT_REQUEST = signed(
    {"messages": list},
    "modalities reasoning_effort verbosity",
    narrow_chat,
    messages=_MESSAGE,
    audio=obj("format", voice=_VOICE),
    prediction=obj("type", content=_CONTENT),
    response_format=obj("type", json_schema=obj(schema=SCHEMA)),
    tools=TOOL,
    tool_choice=word_or_obj("type", allowed_tools=obj("mode", tools=TOOL)),
    functions=_FUNCTION,
    function_call=word_or_obj(),
    web_search_options=obj("search_context_size", user_location=obj("type")),
    **CALL_OPTIONS,
)


def _reply(choice: Fields, rest: Shape | None = None) -> Shape:
    choices = Shape(
        fields=choice | {"finish_reason": _FINISH_REASON}, rest=rest, is_choice=True, choice="index"
    )
    return Shape(
        fields=({} if rest is None else rest.fields) | _REPLY_ENVELOPE | {"choices": choices},
        rest=rest,
        signature={"choices": list, "error": dict, "object": "chat.completion"},
        otherwise=rest,
    )


CHAT_REPLY = _reply({"message": _MESSAGE, "logprobs": obj(content=LOGPROBS, refusal=LOGPROBS)})

_SPOKEN = Shape(Reading.PROSE, fragment=Fragment())
_ANSWER = Shape(Reading.PROSE, fragment=Fragment("content"), visible=True)
_NAME = Shape(fragment=Fragment(minor=True))
_FUNCTION_DELTA = obj(name=_NAME, arguments=ARGUMENTS_FRAGMENT)
_REASONING_DETAIL = reasoning_fragment(extent=Extent.PART)
_DELTA = Shape(
    rest=OWN_TOKENS,
    fields=skip("role tool_call_id")
    | each("reasoning reasoning_content thinking", reasoning_fragment())
    | {
        # Some providers send parts here, as in a whole message.
        "content": Shape(
            Reading.PROSE,
            fragment=Fragment("content"),
            visible=True,
            fields=skip("type")
            | _PART
            | {"text": _ANSWER, "thinking": obj("type", text=reasoning_fragment("thinking"))},
        ),
        "refusal": _SPOKEN,
        "audio": obj("id data", transcript=_SPOKEN),
        "annotations": obj("type"),
        "images": obj(**_PART, type=WORD),
        "thinking_blocks": obj("type signature data", thinking=reasoning_fragment("blocks")),
        "function_call": _FUNCTION_DELTA,
        "reasoning_details": Shape(
            part="index", fields=skip("type") | each("text summary", _REASONING_DETAIL)
        ),
        "tool_calls": Shape(
            item="index",
            fields=skip("id type")
            | {"function": _FUNCTION_DELTA, "custom": obj(name=_NAME, input=CODE_FRAGMENT)},
        ),
    },
)

# Completions

_TOKEN_ALTERNATIVES = Shape(user_keys=True, copies=True, is_unchosen=True, rest=USER_DATA)


def _completion_logprobs(tokens: Shape, **chat_style: Shape) -> Shape:
    fields = {"tokens": tokens, "top_logprobs": _TOKEN_ALTERNATIVES, **chat_style}
    return Shape(original="tokens", fields=fields)


COMPLETION_REQUEST = signed(
    {"prompt": (str, list, dict)}, prompt=TEXT_OR_TOKENS, suffix=PROSE, **CALL_OPTIONS
)
COMPLETION_REPLY = _reply(
    {
        "text": Shape(Reading.PROSE, visible=True),
        "logprobs": _completion_logprobs(Shape(Reading.PROSE, joins=TOKENS)),
    }
)

CHUNK = _reply(
    {
        "delta": _DELTA,
        "text": Shape(Reading.PROSE, fragment=Fragment("completion"), visible=True),
        "message": _MESSAGE,
        "logprobs": _completion_logprobs(
            token_fragments("completion"),
            content=streamed_logprobs("content"),
            refusal=streamed_logprobs("refusal"),
        ),
    },
    rest=OWN_EVENT,
)
"""A streamed chunk of a chat completion or of a completion."""

# Embeddings, images and speech

EMBEDDING_REQUEST = signed(
    {"input": (str, list)},
    "encoding_format",
    content=MEDIA_TEXT_OR_TOKENS,
    input=MEDIA_TEXT_OR_TOKENS,
    **CALL_OPTIONS,
)

IMAGE_REQUEST = Shape(
    fields=CALL_OPTIONS
    | IMAGE_OPTIONS
    | skip("response_format style input_fidelity encrypted_edit_state")
    | each("images mask", obj("file_id image_url"))
    | {"prompt": PROSE},
    signature={"prompt": (str, list), "model": (str, list)},
)
_IMAGES = (
    skip("type b64_json safety_identifier encrypted_edit_state")
    | IMAGE_OPTIONS
    | {"data": obj("b64_json url encrypted_edit_state", revised_prompt=PROSE), "error": ERROR}
)
IMAGE_REPLY = Shape(fields=_IMAGES, signature={"created": int, "data": list, "error": dict})
IMAGE_EVENT = own_event_unless({"type": "image_", "error": dict}, _IMAGES)

SPEECH_REQUEST = signed(
    {"input": str},
    "response_format stream_format",
    input=PROSE,
    instructions=PROSE,
    voice=_VOICE,
    **CALL_OPTIONS,
)
SPEECH_EVENT = own_event_unless(
    {"type": "speech.", "error": dict}, skip("type audio") | {"error": ERROR}
)
SESSION_EVENT = own_event_unless(
    {"type": "agent."}, skip("type event_id item_id session_id turn_id obfuscation")
)

EMBEDDING_REPLY = signed({"object": "list"}, "object model", data=obj("object"))
TRANSCRIPTION_REQUEST = obj(
    "model language response_format include timestamp_granularities", prompt=PROSE
)
UPLOAD = obj("purpose mime_type")
"""The fields of a form that carries a file."""
