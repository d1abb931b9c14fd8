"""What the APIs let a mask change, and what else in a body would give a masked word away."""

from collections.abc import Iterator
from typing import Any

from wordgate.gateway._native.body_walk import as_json
from wordgate.gateway._native.slot import Slot
from wordgate.gateway.routes.common import TOKEN_IDS, TOKEN_SPELLINGS

# Another part of the exchange refers to these, or a parser reads them.
_IDENTIFIERS = frozenset(
    {"name", "namespace", "server_label", "server_name", "tool_name", "tool_names", "jsonPath"}
    | {"allowed_tools", "allowedFunctionNames", "allowed_function_names", "definition"}
)
_TOOLS = frozenset({"function", "functions", "function_call", "tool_calls", "tools"})
_SCHEMA_SYNTAX = frozenset({"pattern", "$ref", "$id", "$anchor", "required"})
_SIGNATURES = ("signature", "thoughtSignature", "thought_signature")
_LISTS_OF_PARTS = (("content",), ("system",), ("parts",))


def is_fixed(slot: Slot) -> bool:
    """Whether a change to this string would break the body, or leave its words in it."""
    holders = [holder for _, holder in protocol_objects(slot)]
    if any(map(_has_token_ids, holders)):
        return True
    if slot.is_data:
        return False
    keys = ["", "", *(key for key in slot.path if isinstance(key, str))]
    parent_key, key = keys[-2:]
    if key in _IDENTIFIERS and (slot.is_in_table or parent_key in _TOOLS):
        return True
    if key in _SCHEMA_SYNTAX and "schema" in "".join(keys).lower().replace("parameters", "schema"):
        return True
    parent, is_streamed = holders[-1] if holders else {}, slot.page.is_streamed
    if parent.get("type") == "response.audio.transcript.delta":
        return True
    if (parent_key, key) == ("audio", "transcript"):
        return is_streamed or bool(parent.get("data"))
    return _is_signed(parent, is_streamed)


def spells_tokens(logprobs: object) -> bool:
    """False for an application's own `logprobs`, such as a flag or the scores of its labels."""
    value = as_json(logprobs)
    if isinstance(value, list):  # a row may be `[-0.1, 7, "he"]`
        return any(isinstance(element, str) or spells_tokens(element) for element in value)
    return isinstance(value, dict) and any(
        isinstance(member, TOKEN_SPELLINGS.get(key, ())) or spells_tokens(member)
        for key, member in value.items()
    )


def must_have_text(slot: Slot) -> bool:
    """Anthropic and Gemini refuse a blank part of a message, in a chat that is relayed too."""
    if slot.page.is_streamed or slot.is_data or not slot.is_in_table:
        return False
    return slot.path[-1:] == ("text",) and slot.path[-3:-2] in _LISTS_OF_PARTS


def kind_of_text(part: object) -> tuple[object, ...] | None:
    """What two parts have in common if their texts may be put in one. None for any other part."""
    part = as_json(part)
    if not isinstance(part, dict) or not isinstance(part.get("text"), str):
        return None
    return (part.get("thought") is True,) if part.get("type", "text") == "text" else None


def _has_token_ids(holder: dict[str, Any]) -> bool:
    return any(_are_token_ids(_follow(holder, path)) for path in TOKEN_IDS if path[0] in holder)


def _follow(value: object, path: tuple[str, ...]) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _are_token_ids(value: object) -> bool:
    """They are numbers in an array, or objects with an `id` and a `text`."""
    if isinstance(value, list):  # one element tells, since this is asked for every masked string
        return bool(value) and (type(value[-1]) is int or _are_token_ids(value[-1]))
    return isinstance(value, dict) and type(value.get("id")) is int and "text" in value


def _is_signed(block: dict[str, Any], is_streamed: bool) -> bool:
    kind = block.get("type")
    # In a stream the signature comes after the text.
    if is_streamed and kind in ("thinking", "thinking_delta", "compaction_delta", "reasoning.text"):
        return True
    # Gemini also puts its thoughts' signature on a part of the answer, which it does not cover.
    is_thought = block.get("thought") is True or isinstance(kind, str)
    return is_thought and any(map(block.get, _SIGNATURES))


def protocol_objects(slot: Slot) -> Iterator[tuple[int, dict[str, Any]]]:
    """The objects around a string, from the root inwards and each with its depth.

    Those whose keys the user chose are left out.
    """
    value: Any = slot.page.root
    for depth, key in enumerate(slot.path[: slot.protocol_depth]):
        value = value if type(value) is dict or type(value) is list else as_json(value)
        if isinstance(value, dict):
            yield depth, value
        value = value[key]


def has_context(payload: object) -> bool:
    """Ollama ends a reply with the token ids of the whole exchange, which a client need not get."""
    reply = as_json(payload)
    return isinstance(reply, dict) and "done" in reply and isinstance(reply.get("context"), list)
