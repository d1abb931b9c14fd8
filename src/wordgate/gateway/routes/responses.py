"""OpenAI's Responses API."""

from wordgate.gateway._native.shape import Effect, Extent, Fragment, Order, Reading, Shape
from wordgate.gateway.routes.common import (
    ARGUMENTS,
    ARGUMENTS_FRAGMENT,
    BY_TYPE,
    CACHE_MARKS,
    CODE_FRAGMENT,
    ERROR,
    FILE,
    JSON,
    LOGPROBS,
    OPAQUE,
    PROSE,
    SCHEMA,
    TEXT_PARTS,
    TOOL_DATA,
    USER_DATA,
    WORD,
    Fields,
    each,
    obj,
    signed,
    skip,
    streamed_logprobs,
    tagged,
    word_or_obj,
)
from wordgate.gateway.routes.openai import CALL_OPTIONS, IMAGE_OPTIONS, MODERATION
from wordgate.gateway.routes.speakers import narrow_conversation, narrow_responses
from wordgate.gateway.routes.unknown import OWN_EVENT

# Tools

_ENVIRONMENT = word_or_obj(
    "type container_id file_ids memory_limit",
    network_policy=obj("type", domain_secrets=obj("value")),
    skills=obj("type skill_id version", source=obj("type data media_type")),
)
_SEARCH_FILTER = obj("type")
_SEARCH_FILTER.fields["filters"] = _SEARCH_FILTER
_TOOL_FIELDS = skip("type allowed_callers execution") | {
    "description": PROSE,
    "parameters": SCHEMA,
    "output_schema": SCHEMA,
}
_TOOL = tagged(
    _TOOL_FIELDS
    | skip("search_content_types search_context_size")
    | {"user_location": obj("type"), "environment": _ENVIRONMENT},
    {
        "custom": {"format": obj("type syntax")},
        "namespace": {"tools": obj(format=obj("type syntax"), **_TOOL_FIELDS)},
        "file_search": skip("vector_store_ids")
        | {"filters": _SEARCH_FILTER, "ranking_options": obj("ranker")},
        "mcp": skip("server_url authorization connector_id tunnel_id")
        | {"headers": OPAQUE, "require_approval": word_or_obj(), "server_description": PROSE},
        "code_interpreter": {"container": _ENVIRONMENT},
        "image_generation": IMAGE_OPTIONS
        | skip("action input_fidelity")
        | {"input_image_mask": obj("file_id image_url")},
    },
)
_TOOL_ENTRY = obj("type", definition=_TOOL, reference=obj("type"))
_REASONING = obj(
    "context effort generate_summary mode summary", experimental=obj(persistent=obj("deadline"))
)
_TEXT_OPTIONS = obj("verbosity", format=obj("type", schema=SCHEMA))

# Items

_ANNOTATION = obj("type file_id container_id")
_PART = (
    skip("type detail execution file_id video_id file_url audio_url")
    | CACHE_MARKS
    | each("text refusal", PROSE)
    | {
        "image_url": word_or_obj("url detail"),
        "file_data": FILE,
        "format": obj("type"),
        "input_audio": obj("data format"),
        "annotations": _ANNOTATION,
        "logprobs": LOGPROBS,
    }
)
_PARTS = Shape(Reading.PROSE, fields=_PART, joins=TEXT_PARTS, original="text")
_MESSAGE_PARTS = Shape(Reading.PROSE, fields=_PART, joins=TEXT_PARTS, original="text", visible=True)
_RESULT = Shape(Reading.JSON, fields=_PART | {"text": JSON}, joins=TEXT_PARTS)
_SAFETY_CHECKS = obj("id code")
_SHELL_OUTPUT = obj("created_by", outcome=obj("type"), stdout=PROSE, stderr=PROSE)
_ITEM_FIELDS = skip(
    "type id call_id role status phase execution created_by approval_request_id"
) | {"caller": obj("type caller_id"), "arguments": ARGUMENTS, "content": _MESSAGE_PARTS}
_ITEM_VARIANTS: dict[str, Fields] = {
    "reasoning": skip("encrypted_content") | each("summary content", _PARTS),
    "reasoning_deadline": skip("reason"),
    "compaction": skip("encrypted_content"),
    "function_call_output custom_tool_call_output": {"output": _RESULT},
    "custom_tool_call": {"input": PROSE},
    "file_search_call": {"results": obj("file_id", attributes=USER_DATA, text=PROSE)},
    "web_search_call": {
        "action": obj("type", sources=obj("type")),
        "results": obj("type image_url thumbnail_url"),
    },
    "computer_call": each("action actions", obj("type button"))
    | {"pending_safety_checks": _SAFETY_CHECKS},
    "computer_call_output": {
        "output": obj("type file_id image_url detail"),
        "acknowledged_safety_checks": _SAFETY_CHECKS,
    },
    "tool_search_output additional_tools": {"tools": _TOOL},
    "configuration_update": {
        "reasoning": _REASONING,
        "text": _TEXT_OPTIONS,
        "tools": obj("type", replace=_TOOL_ENTRY, add=_TOOL_ENTRY, remove=obj("type")),
    },
    "image_generation_call": IMAGE_OPTIONS
    | skip("result action")
    | {"error": obj("type code", moderation_details=obj("moderation_stage"))},
    "code_interpreter_call": skip("container_id") | {"code": PROSE, "outputs": obj("type url")},
    "local_shell_call": {"action": obj("type", env=USER_DATA)},
    "local_shell_call_output": {"output": JSON},
    "shell_call": {"environment": _ENVIRONMENT},
    "shell_call_output": {"output": _SHELL_OUTPUT},
    "apply_patch_call": {"operation": obj("type")},
    "mcp_list_tools": {"tools": obj(input_schema=SCHEMA, annotations=USER_DATA)},
    "mcp_call": {"output": JSON, "error": obj("type", content=TOOL_DATA)},
    "program": skip("fingerprint") | {"code": PROSE},
    "program_output": {"result": JSON},
    "video_metadata_call video_read_call": skip("file_id video_id modalities"),
    "video_metadata_call_output video_read_call_output": {
        "output": obj("type", audio=obj("audio_url"), frames=obj("image_url"), **CACHE_MARKS)
    },
}
_ITEM = tagged(_ITEM_FIELDS, _ITEM_VARIANTS, Reading.PROSE)

# Bodies

_OPTIONS = (
    CALL_OPTIONS
    | skip("include previous_response_id truncation")
    | {
        "instructions": PROSE,
        "tools": _TOOL,
        "tool_choice": word_or_obj("type mode", tools=_TOOL),
        "text": _TEXT_OPTIONS,
        "reasoning": _REASONING,
        "prompt": obj("id version", variables=USER_DATA),
        "conversation": word_or_obj("id"),
        "context_management": obj("type"),
        "access_programs": obj("cyber"),
        "background_options": obj("completion_window continuation_id"),
        "image": obj("context_compression"),
        "storage_routing": obj("routing_key"),
    }
)
REQUEST = signed(
    {"input": (str, list), "prompt": dict, "previous_response_id": str},
    "",
    narrow_responses,
    input=_ITEM,
    **_OPTIONS,
)
CONVERSATION = signed(
    {"items": list, "object": "list", "id": "conv_"},
    "id object first_id last_id",
    narrow_conversation,
    metadata=USER_DATA,
    **each("items data", _ITEM),
)
"""A request that adds items, or a reply that lists them."""
_REPLY_FIELDS = skip("id object status model") | {
    "output": _ITEM,
    "moderation": MODERATION,
    "error": obj("type code", misalignment=obj("error_type")),
    "incomplete_details": obj("reason"),
    "input_transformations": obj("type id action reason"),
    "prompt_cache_diagnostics": obj("type reason"),
}
_ECHOES = dict.fromkeys(_OPTIONS, OPAQUE) | {"text": Shape(rest=OPAQUE)}
REPLY = Shape(
    signature={"object": "response", "id": "resp_"},
    is_choice=True,
    fields=_ECHOES | _REPLY_FIELDS,
    # An application's own reply may well have an `output`, and `instructions` that echo nothing.
    otherwise=Shape(signature={"output": list}, is_choice=True, fields=_REPLY_FIELDS),
)

# Events

_ENVELOPE = skip("type item_id response_id obfuscation")


def _event(fields: Fields, effect: Effect = Effect.NONE, part: str = "content_index") -> Shape:
    return Shape(
        fields=OWN_EVENT.fields | _ENVELOPE | fields,
        rest=OWN_EVENT,
        item="output_index",
        part=part,
        effect=effect,
        original="text",
    )


def _texts(*, repeats: bool) -> Fields:
    """The `text` of each type of part. The parts of one type in one item share a channel.

    The SDK's `output_text` also joins the answers of all items.
    """
    orders = {
        "output_text": Order.ANSWER,
        "reasoning_text": Order.REASONING,
        "summary_text": Order.REASONING,
    }
    return {
        kind: Shape(
            Reading.PROSE,
            fragment=Fragment(
                kind,
                order=order,
                repeats=repeats,
                spans_items=order == Order.ANSWER,
                is_restated=True,
            ),
            visible=order == Order.ANSWER,
        )
        for kind, order in orders.items()
    }


def _part(texts: Fields) -> Shape:
    variants = {
        kind: Shape(fields=_PART | {"text": text}, original="text") for kind, text in texts.items()
    }
    return Shape(fields=_PART, tags=BY_TYPE, variants=variants)


_NEW, _REPEATED = _texts(repeats=False), _texts(repeats=True)
_NEW_FIELDS = _ITEM_FIELDS | {"arguments": ARGUMENTS_FRAGMENT}
# Any item but a message may take long, and the answer before it must not wait.
_NEW_ITEM = Shape(
    fields=_NEW_FIELDS,
    effect=Effect.FINISH_EARLIER,
    tags=BY_TYPE,
    variants={"message": Shape(fields=_NEW_FIELDS)}
    | {
        name: Shape(fields=_NEW_FIELDS | fields, effect=Effect.FINISH_EARLIER)
        for names, fields in _ITEM_VARIANTS.items()
        for name in names.split()
    },
)
_OUTPUT_FRAGMENT = Shape(Reading.PROSE, fragment=Fragment(extent=Extent.PART))
_SUMMARY, _COMMAND = "summary_index", "command_index"
_EVENTS = {
    "created queued in_progress": _event({"response": REPLY}),
    "completed incomplete failed": _event({"response": REPLY}, Effect.FINISH_ALL),
    "output_item.added": _event({"item": _NEW_ITEM}),
    "output_item.done": _event({"item": _ITEM}, Effect.FINISH_ITEM),
    "content_part.added": _event({"part": _part(_NEW)}),
    "content_part.done": _event({"part": _part(_REPEATED)}),
    "output_text.delta": _event(
        {"delta": _NEW["output_text"], "logprobs": streamed_logprobs("output_text")}
    ),
    "output_text.done": _event({"text": _REPEATED["output_text"], "logprobs": LOGPROBS}),
    "output_text.annotation.added": _event({"annotation": _ANNOTATION}),
    "refusal.delta": _event(
        {"delta": Shape(Reading.PROSE, fragment=Fragment("refusal", extent=Extent.PART))}
    ),
    "reasoning_text.delta": _event({"delta": _NEW["reasoning_text"]}),
    "reasoning_text.done": _event({"text": _REPEATED["reasoning_text"]}),
    "reasoning_summary_part.added": _event({"part": _part(_NEW)}, part=_SUMMARY),
    "reasoning_summary_part.done": _event(
        {"part": _part(_REPEATED), "status": WORD}, part=_SUMMARY
    ),
    "reasoning_summary_text.delta": _event({"delta": _NEW["summary_text"]}, part=_SUMMARY),
    "reasoning_summary_text.done": _event({"text": _REPEATED["summary_text"]}, part=_SUMMARY),
    "function_call_arguments.delta mcp_call_arguments.delta": _event({"delta": ARGUMENTS_FRAGMENT}),
    "function_call_arguments.done mcp_call_arguments.done": _event(
        {"arguments": ARGUMENTS}, Effect.FINISH_ITEM
    ),
    "custom_tool_call_input.delta code_interpreter_call_code.delta": _event(
        {"delta": CODE_FRAGMENT}
    ),
    "shell_call_command.added shell_call_command.delta": _event(
        each("command delta", CODE_FRAGMENT), part=_COMMAND
    ),
    "shell_call_output_content.delta": _event(
        {"delta": Shape(fields=each("stdout stderr", _OUTPUT_FRAGMENT))}, part=_COMMAND
    ),
    "shell_call_output_content.done": _event({"output": _SHELL_OUTPUT}),
    "audio.delta": _event(skip("delta")),
    "audio.transcript.delta": _event(
        {"delta": Shape(Reading.PROSE, fragment=Fragment("transcript", extent=Extent.CHOICE))}
    ),
    "audio.transcript.done": _event({}, Effect.FINISH_EARLIER),
    "image_generation_call.partial_image": _event(IMAGE_OPTIONS | skip("partial_image_b64")),
}
EVENTS = {
    f"response.{name}": shape for names, shape in _EVENTS.items() for name in names.split()
} | {
    "error": obj("type code", error=ERROR),
    "keepalive": _event({}, Effect.KEEP_ALIVE),
}
EVENT = Shape(
    fields=OWN_EVENT.fields | _ENVELOPE | {"response": REPLY},
    rest=OWN_EVENT,
    tags=BY_TYPE,
    variants=EVENTS,
    signature={"type": "response."},
    otherwise=OWN_EVENT,
    item="output_index",
    part="type",
)
