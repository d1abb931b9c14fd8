"""Holds the route tables to the official SDKs' type definitions.

For each place where a type allows a string, the least body that reaches it is screened: an enum's
words and opaque data must pass, and any other string must be blocked.
"""

import re
import types
import typing
from collections.abc import Mapping
from functools import cache

import pydantic
import pytest
import typing_extensions
from anthropic import types as anthropic
from anthropic.types import beta
from openai import types as openai
from openai.types import audio, chat, responses

from .support import CHAT, COMPLETIONS, EMBEDDINGS, MESSAGES, RESPONSES, event, policy_of, screen

IMAGES, SPEECH = "/v1/images/generations", "/v1/audio/speech"
MARKER = "zzmarker"
ROOTS = {
    "request": [
        (CHAT, chat.completion_create_params.CompletionCreateParamsStreaming),
        (COMPLETIONS, openai.completion_create_params.CompletionCreateParamsStreaming),
        (EMBEDDINGS, openai.EmbeddingCreateParams),
        (IMAGES, openai.ImageGenerateParams),
        (SPEECH, audio.SpeechCreateParams),
        (RESPONSES, responses.response_create_params.ResponseCreateParamsStreaming),
        (MESSAGES, anthropic.message_create_params.MessageCreateParamsStreaming),
        (MESSAGES, beta.message_create_params.MessageCreateParamsStreaming),
        (MESSAGES + "/count_tokens", beta.MessageCountTokensParams),
    ],
    "reply": [
        (CHAT, chat.ChatCompletion),
        (COMPLETIONS, openai.Completion),
        (IMAGES, openai.ImagesResponse),
        (RESPONSES, responses.Response),
        (MESSAGES, anthropic.Message),
        (MESSAGES, beta.BetaMessage),
    ],
    "event": [
        (CHAT, chat.ChatCompletionChunk),
        (COMPLETIONS, openai.Completion),
        (IMAGES, openai.ImageGenStreamEvent),
        (RESPONSES, responses.ResponseStreamEvent),
        (MESSAGES, anthropic.RawMessageStreamEvent),
        (MESSAGES, beta.BetaRawMessageStreamEvent),
    ],
}
# Without one of these fields, a request or a reply would be taken for an application's own.
SIGNATURES = [
    {"messages": [], "input": "", "prompt": ""},
    {"choices": [], "output": [], "id": "resp_1", "content": [], "created": 1},
]

# A place is written `messages.content<image>.source<url>.url`.
OPAQUE = re.compile(
    r"""
    (^|[._])(ids?|model|type|signature|fingerprint|obfuscation|token(?<!\.token)|b64(_json)?)$
    | \.(encrypted_\w+|file_data|(image|file|audio|thumbnail|server)_url|image_url\.url)$
    | \.(safety_identifier|prompt_cache_key|routing_key|inference_geo|created_by|version)$
    | \.(authorization|container|conversation|stop_reason|stop_sequence)$
    | ^\.user$ | <mcp>\.headers\.
    | (audio|<base64>|<redacted_thinking>)\.data$ | <image_generation_call>\.result$
    | (source<url>|outputs<image>|mcp_servers<url>|^\.data)\.url$ | domain_secrets\.value$
    | (error>?|safety_checks)\.code$ | (resumption|fallback_credit_token)(<\w+>)?\.token$
    | <response\.audio\.delta>\.delta$ | input_transformations<\w+>\.path$
    | partial_image>\.(background|output_format|quality|size)$ | category_applied_input_types\.
    """,
    re.VERBOSE,
)
ECHOES = re.compile(
    r"(^|>\.response)\.(instructions|tools|tool_choice|metadata|prompt|text|user|reasoning)\b"
)


def alternatives(annotation):
    """Each (type, how many lists it is in) that an annotation allows."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if isinstance(annotation, typing_extensions.TypeAliasType):
        yield from alternatives(annotation.__value__)
    elif origin in (typing.Union, types.UnionType):
        for argument in arguments:
            yield from alternatives(argument)
    elif origin in (None, dict, Mapping, typing.Literal, typing_extensions.Literal):
        yield annotation, 0
    else:
        is_wrapper = origin in (typing.Annotated, typing_extensions.Required)
        for inner, depth in alternatives(arguments[0]):
            yield inner, depth + (not is_wrapper)


def words_of(annotation):
    literals = (typing.Literal, typing_extensions.Literal)
    kinds = [kind for kind, _ in alternatives(annotation) if typing.get_origin(kind) in literals]
    return [word for kind in kinds for word in typing.get_args(kind) if isinstance(word, str)]


@cache
def fields_of(kind):
    if typing_extensions.is_typeddict(kind):
        return typing_extensions.get_type_hints(kind)
    if isinstance(kind, type) and issubclass(kind, pydantic.BaseModel):
        kind.model_rebuild()
        return {field.alias or name: field.annotation for name, field in kind.model_fields.items()}
    return None


def samples(annotation, place="", ancestors=()):
    """Yield (place, value, word): a value with the one string `word` planted at `place`."""
    words = words_of(annotation)
    for kind, depth in alternatives(annotation):
        if own_words := words_of(kind):
            found = [(place, word, word) for word in own_words[:3]]
        elif kind is str:
            found = [] if words else [(place, MARKER, MARKER)]
        elif kind is object or typing.get_origin(kind) in (dict, Mapping):
            is_numeric = typing.get_args(kind)[1:] in [(int,), (float,), (bool,)]
            found = [] if is_numeric else [(f"{place}.any", {"any": MARKER}, MARKER)]
        elif fields_of(kind) and kind not in ancestors:
            found = object_samples(kind, place, (*ancestors, kind))
        else:
            found = []
        for inner_place, value, word in found:
            for _ in range(depth):
                value = [value]
            yield inner_place, value, word


def object_samples(kind, place, ancestors):
    fields = fields_of(kind)
    tags = {name: words_of(fields[name]) for name in ("type", "role") if name in fields}
    tags = {name: words[0] for name, words in tags.items() if words}
    place += f"<{tags['type']}>" if "type" in tags else ""
    for name, annotation in fields.items():
        for inner_place, value, word in samples(annotation, f"{place}.{name}", ancestors):
            yield inner_place, tags | {name: value}, word


@cache
def policy_against(word):
    return policy_of(word)


def blocks(form, path, body, word):
    policy = policy_against(word)
    for inner in ("response", "message"):
        if form == "event" and isinstance(body.get(inner), dict):
            body = body | {inner: SIGNATURES[1] | body[inner]}
    if form != "event" or path in (CHAT, COMPLETIONS):
        body = SIGNATURES[form != "request"] | body
    if form == "event":
        return screen(policy, [event(body)], path) != (event(body), None)
    return (policy.check_request if form == "request" else policy.check_response)(
        body, path
    ) is not None


@pytest.mark.parametrize(
    ("form", "path", "root"),
    [(form, *root) for form, roots in ROOTS.items() for root in roots],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_protocol_words_pass_and_every_other_string_is_screened(form, path, root):
    wrong = set()
    found = list(samples(root))
    for place, body, word in found:
        is_echo = form != "request" and ECHOES.search(place)
        is_text = word == MARKER and not OPAQUE.search(place) and not is_echo
        if blocks(form, path, body, word) != is_text:
            wrong.add(f"{place} {'leaks' if is_text else 'blocks ' + word}")
    assert len(found) > 3
    assert not wrong, "\n".join(sorted(wrong))
