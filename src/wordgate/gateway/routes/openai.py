"""OpenAI's chat completions, completions, embeddings, images and speech."""

from wordgate.gateway._native.shape import Effect, Extent, Fragment, Numbers, Order, Reading, Shape
from wordgate.gateway.routes.common import (
    ARGUMENTS,
    ARGUMENTS_FRAGMENT,
    CACHE_MARKS,
    CODE_FRAGMENT,
    ERROR,
    LOGPROBS,
    OPAQUE,
    PROSE,
    SCHEMA,
    TEXT_PARTS,
    TOKENS,
    UNKNOWN_EVENT,
    USER_DATA,
    WORD,
    Fields,
    each,
    obj,
    reasoning_fragment,
    skip,
    streamed_logprobs,
    tagged,
    token_fragments,
    word_or_obj,
)

CALL_OPTIONS = skip(
    "model user safety_identifier service_tier prompt_cache_key prompt_cache_retention"
) | {
    "metadata": USER_DATA,
    "prompt_cache_options": obj("mode ttl comparison_response_id"),
    "moderation": obj("model", policy=obj(input=obj("mode"), output=obj("mode"))),
}
_MODERATION_RESULT = obj("type model code", category_applied_input_types=OPAQUE)
_MODERATION_RESULT.fields["results"] = _MODERATION_RESULT
MODERATION = obj(input=_MODERATION_RESULT, output=_MODERATION_RESULT)
IMAGE_OPTIONS = skip("model background complexity moderation output_format quality size") | {
    "svg": obj("model", reasoning=obj("effort")),
    "svg_usage": obj("model"),
}

_VOICE = word_or_obj("id")
_TEXT_OR_TOKENS = Shape(Reading.PROSE, numbers=Numbers.REFUSE)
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
    | {"input_audio": obj("data format"), "file": obj("file_data file_id")}
)
_CONTENT = tagged(_PART, {}, Reading.PROSE, joins=TEXT_PARTS, visible=True)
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
        "function_call": _FUNCTION_CALL,
        "tool_calls": obj("id type", function=_FUNCTION_CALL, custom=obj(input=PROSE)),
    }
)
_TOOL_RESULT = tagged(
    _PART | {"text": Shape(Reading.JSON_PROSE)}, {}, Reading.JSON_PROSE, joins=TEXT_PARTS
)
_MESSAGE = Shape(
    fields=_MESSAGE_FIELDS,
    tags=("role",),
    variants=each("tool function", Shape(fields=_MESSAGE_FIELDS | {"content": _TOOL_RESULT})),
)
_FUNCTION = obj(description=PROSE, parameters=SCHEMA)
_TOOL = obj(
    "type",
    function=_FUNCTION,
    custom=obj(description=PROSE, format=obj("type", grammar=obj("syntax"))),
    **CACHE_MARKS,
)

CHAT_REQUEST = obj(
    "modalities reasoning_effort verbosity",
    messages=_MESSAGE,
    audio=obj("format", voice=_VOICE),
    prediction=obj("type", content=_CONTENT),
    response_format=obj("type", json_schema=obj(schema=SCHEMA)),
    tools=_TOOL,
    tool_choice=word_or_obj("type", allowed_tools=obj("mode", tools=_TOOL)),
    functions=_FUNCTION,
    function_call=word_or_obj(),
    web_search_options=obj("search_context_size", user_location=obj("type")),
    **CALL_OPTIONS,
)


def _reply(choice: Fields, rest: Shape | None = None) -> Shape:
    choices = Shape(
        fields=choice | {"finish_reason": _FINISH_REASON}, is_choice=True, choice="index"
    )
    guesses = {} if rest is None else rest.fields
    return Shape(fields=guesses | _REPLY_ENVELOPE | {"choices": choices}, rest=rest)


CHAT_REPLY = _reply({"message": _MESSAGE, "logprobs": obj(content=LOGPROBS, refusal=LOGPROBS)})

_SPOKEN = Shape(Reading.PROSE, fragment=Fragment())
_VENDOR_FIELD = Shape(
    fragment=Fragment(order=Order.ASIDE), fields=UNKNOWN_EVENT.fields, rest=UNKNOWN_EVENT
)
_ANSWER = Shape(Reading.PROSE, fragment=Fragment("content"), visible=True)
_NAME = Shape(fragment=Fragment(minor=True))
_FUNCTION_DELTA = obj(name=_NAME, arguments=ARGUMENTS_FRAGMENT)
_REASONING_DETAIL = reasoning_fragment(extent=Extent.PART)
_DELTA = Shape(
    rest=_VENDOR_FIELD,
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

_TOKEN_ALTERNATIVES = Shape(user_keys=True, copies=True, rest=USER_DATA)


def _completion_logprobs(tokens: Shape, **chat_style: Shape) -> Shape:
    fields = {"tokens": tokens, "top_logprobs": _TOKEN_ALTERNATIVES, **chat_style}
    return Shape(original="tokens", fields=fields)


COMPLETION_REQUEST = obj(prompt=_TEXT_OR_TOKENS, suffix=PROSE, **CALL_OPTIONS)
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
    rest=UNKNOWN_EVENT,
)
"""A streamed chunk of a chat completion or of a completion."""

# Embeddings, images and speech

EMBEDDING_REQUEST = obj("encoding_format", input=_TEXT_OR_TOKENS, **CALL_OPTIONS)

IMAGE_REQUEST = Shape(
    fields=CALL_OPTIONS
    | IMAGE_OPTIONS
    | skip("response_format style input_fidelity encrypted_edit_state")
    | each("images mask", obj("file_id image_url"))
    | {"prompt": PROSE}
)
IMAGE_REPLY = obj(
    "type b64_json safety_identifier encrypted_edit_state",
    data=obj("b64_json url encrypted_edit_state", revised_prompt=PROSE),
    error=ERROR,
    **IMAGE_OPTIONS,
)
"""A whole reply, or an event of a streamed one."""

SPEECH_REQUEST = obj(
    "response_format stream_format", input=PROSE, instructions=PROSE, voice=_VOICE, **CALL_OPTIONS
)
SPEECH_EVENT = obj("type audio", error=ERROR)
