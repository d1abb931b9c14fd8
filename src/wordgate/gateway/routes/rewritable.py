"""What the APIs let a mask change, and what else in a body would give a masked word away."""

from collections.abc import Iterator
from typing import Any

from wordgate.gateway._native.body_walk import as_json
from wordgate.gateway._native.slot import Slot

LOGPROBS = ("logprobs", "logprobsResult", "logprobs_result", "completion_probabilities")

# Another part of the exchange refers to these, or a parser reads them.
_IDENTIFIERS = frozenset(
    {"name", "namespace", "server_label", "server_name", "tool_name", "tool_names", "jsonPath"}
    | {"allowed_tools", "allowedFunctionNames", "allowed_function_names", "definition"}
)
_TOOLS = frozenset({"function", "functions", "function_call", "tool_calls", "tools"})
_SCHEMA_SYNTAX = frozenset({"pattern", "$ref", "$id", "$anchor", "required"})
_SIGNATURES = ("signature", "thoughtSignature", "thought_signature")


def is_fixed(slot: Slot) -> bool:
    """Whether a change to this string would break the body, or leave its words in it."""
    if slot.is_data:
        return any(_has_token_ids(holder) for _, holder in protocol_objects(slot))
    keys = ["", "", *(key for key in slot.path if isinstance(key, str))]
    parent_key, key = keys[-2:]
    if key in _IDENTIFIERS and (slot.is_in_table or parent_key in _TOOLS):
        return True
    if key in _SCHEMA_SYNTAX and "schema" in "".join(keys).lower().replace("parameters", "schema"):
        return True
    holders = [holder for _, holder in protocol_objects(slot)]
    if any(map(_has_token_ids, holders)):
        return True
    parent, is_streamed = holders[-1] if holders else {}, slot.page.is_streamed
    if parent.get("type") == "response.audio.transcript.delta":
        return True
    if (parent_key, key) == ("audio", "transcript"):
        return is_streamed or bool(parent.get("data"))
    return _is_signed(parent, is_streamed)


def _has_token_ids(holder: dict[str, Any]) -> bool:
    """Self-hosted servers send ids beside the text, as numbers or as objects with an `id`."""
    if holder.get("token_ids") or holder.get("output_ids") or _is_token(holder.get("token")):
        return True
    details = holder.get("details")
    tokens = holder.get("tokens") or (isinstance(details, dict) and details.get("tokens"))
    return isinstance(tokens, list) and any(type(t) is int or _is_token(t) for t in tokens)


def _is_token(value: object) -> bool:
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
