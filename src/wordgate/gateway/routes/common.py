"""Shapes that several APIs share, and shorthand for the tables."""

from collections.abc import Callable, Mapping
from typing import Any

from wordgate.gateway._native.shape import Extent, Fragment, Join, Numbers, Order, Reading, Shape
from wordgate.gateway.rules import Scope

Fields = dict[str, Shape]
Signature = Mapping[str, str | type | tuple[type, ...]]
Narrowing = Callable[[dict[str, Any], Scope], dict[str, Any]]

BY_TYPE = ("type",)
_VISIBLE_TYPES = frozenset([None, "text", "output_text"])
TEXT_PARTS = Join("text", tag="type", bare_kind="text", visible_kinds=_VISIBLE_TYPES)
TOKENS = Join("token", tag="type", bare_kind="text", visible_kinds=frozenset())

ROLES = frozenset({"assistant", "developer", "model", "system", "tool", "user"})

WORD = Shape(Reading.SKIP, known=ROLES)
"""A protocol word or opaque string. An object in its place is still screened."""
OPAQUE = Shape(Reading.SKIP, recursive=True)
TEXT = Shape()
PROSE = Shape(Reading.PROSE)
JSON = Shape(Reading.JSON)
FILE = Shape(Reading.FILE)
TEXT_OR_TOKENS = Shape(Reading.PROSE, numbers=Numbers.REFUSE)
MEDIA_TEXT_OR_TOKENS = Shape(Reading.PROSE, numbers=Numbers.REFUSE, takes_media=True)
"""The input of a model that may embed or classify an image."""
NO_TEXT = Shape(Reading.UNREADABLE, numbers=Numbers.REFUSE, recursive=True)
"""A prompt as token ids or embeddings."""
USER_DATA = Shape(user_keys=True, recursive=True)
TOOL_DATA = Shape(user_keys=True, recursive=True, numbers=Numbers.SCREEN)
ARGUMENTS = Shape(Reading.JSON, user_keys=True, rest=TOOL_DATA)
"""A tool's arguments, as JSON in a string or as an object."""


def skip(names: str) -> Fields:
    return dict.fromkeys(names.split(), WORD)


def each(names: str, shape: Shape) -> Fields:
    return dict.fromkeys(names.split(), shape)


def obj(skipped: str = "", /, **fields: Shape) -> Shape:
    """An object whose `skipped` fields are protocol words or opaque."""
    return Shape(fields=skip(skipped) | fields)


def signed(
    signature: Signature, skipped: str = "", narrow: Narrowing | None = None, /, **fields: Shape
) -> Shape:
    """A whole body. One that has no field of the `signature` is an application's own."""
    return Shape(fields=skip(skipped) | fields, signature=signature, narrow=narrow)


def skipping_nothing(shape: Shape) -> Shape:
    """For what may be an application's own, however much it looks like the protocol's."""
    return Shape(proof={"": ()}, inner=shape)  # no value is of no type


def word_or_obj(skipped: str = "", /, **fields: Shape) -> Shape:
    return Shape(Reading.SKIP, fields=skip(skipped) | fields)


def tagged(
    common: Fields,
    variants: Mapping[str, Fields],
    reading: Reading = Reading.TEXT,
    **options: Any,
) -> Shape:
    """A union told apart by `type`. Each key of `variants` lists the types that it describes."""
    common = skip("type") | common
    by_type = {
        name: Shape(fields=common | fields)
        for names, fields in variants.items()
        for name in names.split()
    }
    return Shape(reading, fields=common, tags=BY_TYPE, variants=by_type, **options)


def _json_schema() -> Shape:
    schema = Shape(user_keys=True, rest=USER_DATA)
    types = "object array string number integer boolean null"
    types += " " + types.upper()  # as Gemini spells them
    formats = (
        "date-time date time duration email idn-email hostname idn-hostname ipv4 ipv6 uri"
        " uri-reference iri iri-reference uuid uri-template json-pointer relative-json-pointer"
        " regex"
    )
    drafts = (
        "http://json-schema.org/draft-04/schema# http://json-schema.org/draft-06/schema#"
        " http://json-schema.org/draft-07/schema# https://json-schema.org/draft/2019-09/schema"
        " https://json-schema.org/draft/2020-12/schema"
    )
    for keyword, words in {"type": types, "format": formats, "$schema": drafts}.items():
        schema.fields[keyword] = Shape(
            known=frozenset(words.split()), user_keys=True, rest=USER_DATA
        )
    schema.fields.update(
        each(
            "items prefixItems additionalItems unevaluatedItems contains additionalProperties"
            " unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema",
            schema,
        )
        | each(
            "properties patternProperties dependentSchemas dependencies $defs definitions",
            Shape(user_keys=True, rest=schema),
        )
        | each(
            "$id $ref $anchor $dynamicRef $dynamicAnchor $vocabulary $comment title description"
            " default examples deprecated readOnly writeOnly enum const required dependentRequired"
            " multipleOf maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength"
            " pattern maxItems minItems uniqueItems maxContains minContains maxProperties"
            " minProperties contentEncoding contentMediaType nullable propertyOrdering"
            " property_ordering example",
            USER_DATA,
        )
    )
    return schema


SCHEMA = _json_schema()

# Where vLLM, SGLang and llama.cpp take a prompt that is no text.
TOKEN_PROMPTS = each("input_ids prompt_token_ids token_ids prompt_embeds input_embeds", NO_TEXT)
TEXT_OR_TOKENS.fields.update(TOKEN_PROMPTS | each("prompt prompt_string content", TEXT_OR_TOKENS))
MEDIA_TEXT_OR_TOKENS.fields.update(TEXT_OR_TOKENS.fields)

# Where a reply spells its text again in tokens, which a mask cannot rewrite.
TOKEN_IDS = (("token_ids",), ("output_ids",), ("token",), ("tokens",), ("details", "tokens"))
LOGPROBS_FIELDS = ("logprobs", "logprobsResult", "logprobs_result", "completion_probabilities")
TOKEN_SPELLINGS: dict[str, type] = (
    dict.fromkeys(["token", "tok_str", "text"], str)
    | dict.fromkeys(["tokenId", "token_id", "id"], int)
    | dict.fromkeys(["tokens", "token_ids", "bytes", "top_logprobs"], list)
)
"""The fields that hold a token somewhere under one of LOGPROBS_FIELDS, each with its type."""

CACHE_MARKS = each("cache_control prompt_cache_breakpoint", obj("type mode ttl"))
ERROR = obj("type code")

# A token among its own alternatives, and tokens that spell the text beside them, are judged
# with that text: alone, `hell` would block `hello`.
ALTERNATIVES = obj(token=Shape(Reading.PROSE, copies=True, is_unchosen=True))
LOGPROBS = Shape(
    Reading.PROSE,
    joins=TOKENS,
    copies=True,
    original="token",
    fields={"token": PROSE, "top_logprobs": ALTERNATIVES},
)


def token_fragments(channel: str) -> Shape:
    fragment = Fragment(f"{channel} tokens", minor=True)
    return Shape(Reading.PROSE, fragment=fragment)


def streamed_logprobs(channel: str) -> Shape:
    fields = {"token": token_fragments(channel), "top_logprobs": ALTERNATIVES}
    return Shape(original="token", fields=fields)


def reasoning_fragment(channel: str | None = None, extent: Extent = Extent.ITEM) -> Shape:
    return Shape(Reading.PROSE, fragment=Fragment(channel, order=Order.REASONING, extent=extent))


ARGUMENTS_FRAGMENT = Shape(
    Reading.JSON,
    fragment=Fragment("arguments", order=Order.ARGUMENTS),
    user_keys=True,
    rest=TOOL_DATA,
)
CODE_FRAGMENT = Shape(
    Reading.PROSE, fragment=Fragment("code", order=Order.ARGUMENTS, extent=Extent.PART)
)
