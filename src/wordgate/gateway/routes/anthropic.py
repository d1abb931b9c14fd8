"""Anthropic's Messages API, beta features included."""

from typing import Any

from wordgate.gateway._native.shape import Effect, Extent, Fragment, Reading, Shape
from wordgate.gateway.rejection import ErrorForm, Rejection
from wordgate.gateway.routes.common import (
    ARGUMENTS,
    ARGUMENTS_FRAGMENT,
    BY_TYPE,
    CACHE_MARKS,
    ERROR,
    FILE,
    JSON,
    PROSE,
    SCHEMA,
    TEXT,
    TEXT_PARTS,
    TOOL_DATA,
    USER_DATA,
    WORD,
    Fields,
    each,
    obj,
    reasoning_fragment,
    signed,
    skip,
    tagged,
    word_or_obj,
)
from wordgate.gateway.routes.speakers import narrow_chat
from wordgate.gateway.routes.unknown import OWN_EVENT, OWN_TOKENS, own_event_unless


class Errors(ErrorForm):
    def body(self, rejection: Rejection) -> dict[str, Any]:
        kind = "api_error" if rejection.status >= 500 else "invalid_request_error"
        return {"type": "error", "error": {"type": kind, "message": rejection.message}}


# Tools

_BUILT_IN_TOOL_NAMES = frozenset(
    {"advisor", "bash", "code_execution", "computer", "memory", "str_replace_based_edit_tool"}
    | {"str_replace_editor", "tool_search_tool_bm25", "tool_search_tool_regex", "wait"}
    | {"web_fetch", "web_search"}
)
_TOOL_FIELDS = (
    skip("type allowed_callers")
    | CACHE_MARKS
    | {"description": PROSE, "input_schema": SCHEMA, "input_examples": TOOL_DATA}
)
_URL_SOURCE = obj("type", tools=obj("type"))
_LISTED_TOOLS = obj(input_schema=SCHEMA)
_TOOL = tagged(
    _TOOL_FIELDS
    | skip("model response_inclusion")
    | {
        "name": Shape(known=_BUILT_IN_TOOL_NAMES),
        "user_location": obj("type"),
        "caching": obj("type ttl"),
        "url_sources": Shape(rest=_URL_SOURCE),
    },
    {"mcp_toolset": {"tools": _LISTED_TOOLS, "configs": Shape(user_keys=True)}},
)
_TOOL_CHANGE = obj("type", tool=obj("type", definition=_TOOL), **CACHE_MARKS)

# Content blocks

_CITATION = obj("type file_id encrypted_index")
_BLOCK_FIELDS = (
    skip("type id tool_use_id file_id status error_code")
    | CACHE_MARKS
    | {"text": PROSE, "citations": _CITATION, "caller": obj("type tool_id")}
)
# Blocks nest, so these tables get their variants once all are described.
_VARIANTS: dict[str, Shape] = {}
_BLOCKS = Shape(
    Reading.PROSE, fields=_BLOCK_FIELDS, tags=BY_TYPE, variants=_VARIANTS, joins=TEXT_PARTS
)
_CONTENT = Shape(
    Reading.PROSE,
    fields=_BLOCK_FIELDS,
    tags=BY_TYPE,
    variants=_VARIANTS,
    joins=TEXT_PARTS,
    visible=True,
)
_RESULT = Shape(
    Reading.JSON,
    fields=_BLOCK_FIELDS | {"text": JSON},
    tags=BY_TYPE,
    variants=_VARIANTS,
    joins=TEXT_PARTS,
)
_SOURCE = tagged(
    skip("media_type file_id"),
    {
        "base64": {"data": FILE},
        "url": skip("url"),
        "text": {"data": PROSE},
        "content": {"content": _BLOCKS},
    },
)
_BLOCK_TYPES: dict[str, Fields] = {
    "image document": {"source": _SOURCE, "transformations": obj("oversized_image")},
    "thinking incomplete_thinking": skip("signature") | {"thinking": PROSE},
    "redacted_thinking": skip("data"),
    "tool_use mcp_tool_use": {"input": ARGUMENTS},
    "server_tool_use": skip("name") | {"input": ARGUMENTS},
    "incomplete_tool_use incomplete_server_tool_use incomplete_mcp_tool_use": {
        "partial_json": JSON
    },
    "tool_result mcp_tool_result": {"content": _RESULT},
    "search_result web_search_tool_result web_fetch_tool_result web_fetch_result"
    " advisor_tool_result code_execution_tool_result code_execution_result"
    " bash_code_execution_tool_result bash_code_execution_result"
    " text_editor_code_execution_tool_result tool_search_tool_result": {"content": _BLOCKS},
    "encrypted_code_execution_result": skip("encrypted_stdout") | {"content": _BLOCKS},
    "web_search_result": skip("encrypted_content"),
    "advisor_result advisor_redacted_result": skip("encrypted_content stop_reason"),
    "text_editor_code_execution_view_result": skip("file_type"),
    "tool_search_tool_search_result": {"tool_references": _BLOCKS},
    "browser_state": {"tabs": obj("tab_id"), "state_changes": obj("type tab_id download_id")},
    "compaction": skip("encrypted_content signature")
    | {"content": PROSE, "tool_changes": _TOOL_CHANGE},
    "tool_addition tool_removal": _TOOL_CHANGE.fields,
    "mcp_tool_listing": {"tools": _LISTED_TOOLS},
    "fallback": each("from to", obj("model")) | {"trigger": obj("type category")},
}
_FIELDS_BY_TYPE = {
    name: _BLOCK_FIELDS | fields for names, fields in _BLOCK_TYPES.items() for name in names.split()
}
_VARIANTS.update({name: Shape(fields=fields) for name, fields in _FIELDS_BY_TYPE.items()})

# Bodies

_CONTAINER = word_or_obj("id expires_at", skills=obj("type skill_id version"))
_OUTPUT_CONFIG = obj("effort", format=obj("type", schema=SCHEMA), task_budget=obj("type"))
_MODEL_OPTIONS = skip("model speed") | {
    "output_config": _OUTPUT_CONFIG,
    "thinking": obj("type display", block_binding=obj("prefix_mismatch_behavior")),
}
_TYPED = word_or_obj("type")

REQUEST = signed(
    {"messages": list},
    "service_tier inference_geo betas anthropic_version user_profile_id workspace_id",
    narrow_chat,
    messages=obj("role clear_at", content=_CONTENT, output_config=_OUTPUT_CONFIG),
    system=_BLOCKS,
    tools=_TOOL,
    tool_choice=obj("type"),
    metadata=Shape(fields=skip("user_id"), user_keys=True, rest=USER_DATA),
    container=_CONTAINER,
    mcp_servers=obj("type url authorization_token"),
    context_management=obj(edits=obj("type", **each("clear_at_least keep trigger", _TYPED))),
    compaction=obj("type"),
    billing_policy=obj("type bill_to"),
    fallbacks=word_or_obj(**_MODEL_OPTIONS),
    fallback_credit_token=word_or_obj("token mode"),
    resumption=obj("type token"),
    output_format=obj("type", schema=SCHEMA),
    **each("diagnostics thread", obj("type previous_message_id")),
    **_MODEL_OPTIONS,
    **CACHE_MARKS,
)
BATCH_REQUEST = signed({"requests": list}, requests=obj("custom_id", params=REQUEST))

_OUTCOME = skip("stop_reason stop_sequence") | {
    "container": _CONTAINER,
    "stop_details": obj(
        "type category fallback_credit_token recommended_model", resumption=obj("type token")
    ),
    "usage": obj(
        "service_tier speed inference_geo",
        iterations=obj("type model"),
        fallback_credit=obj(status=obj("type reason")),
    ),
    "context_management": obj(applied_edits=obj("type")),
    "input_transformations": obj("type reason path"),
}
REPLY = Shape(
    signature={"content": list, "id": "msg_", "error": dict},
    is_choice=True,
    fields=skip("id type role model")
    | _OUTCOME
    | {
        "content": _CONTENT,
        "incomplete_content": _BLOCKS,
        "diagnostics": obj(cache_miss_reason=obj("type")),
        "error": ERROR,
    },
)

BATCH_RESULT = obj("custom_id", result=obj("type", message=REPLY, error=obj("type", error=ERROR)))

# Events

# The SDK joins a message's text blocks, so they share one channel.
_ANSWER = Shape(Reading.PROSE, fragment=Fragment("text", extent=Extent.CHOICE), visible=True)
_STARTED: dict[str, Fields] = {"thinking": {"thinking": reasoning_fragment()}}
_NEW_BLOCK = Shape(
    fields=_BLOCK_FIELDS,
    effect=Effect.FINISH_EARLIER,
    tags=BY_TYPE,
    variants={"text": Shape(fields=_BLOCK_FIELDS | {"text": _ANSWER})}
    | {
        name: Shape(fields=fields | _STARTED.get(name, {}), effect=Effect.FINISH_EARLIER)
        for name, fields in _FIELDS_BY_TYPE.items()
    },
)
_DELTA = Shape(
    rest=OWN_TOKENS,
    fields=skip("type")
    | {
        "text": _ANSWER,
        "thinking": reasoning_fragment(),
        "partial_json": ARGUMENTS_FRAGMENT,
        "citation": _CITATION,
    },
    tags=BY_TYPE,
    variants={
        "signature_delta": obj("type signature"),
        "compaction_delta": obj(
            "type encrypted_content",
            content=reasoning_fragment(),
        ),
    },
)


def _event(effect: Effect = Effect.NONE, **fields: Shape) -> Shape:
    return Shape(
        fields=OWN_EVENT.fields | skip("type") | fields,
        rest=OWN_EVENT,
        item="index",
        part="index",
        effect=effect,
    )


EVENTS = {
    "message_start": _event(message=REPLY),
    "content_block_start": _event(content_block=_NEW_BLOCK),
    "content_block_delta": _event(delta=_DELTA),
    "content_block_stop": _event(Effect.FINISH_ITEM),
    "message_delta": _event(Effect.FINISH_ALL, delta=obj(**_OUTCOME), **_OUTCOME),
    "message_stop": _event(Effect.FINISH_ALL),
    "ping": _event(Effect.KEEP_ALIVE),
    "error": _event(request_id=WORD, error=ERROR, message=TEXT),
}
EVENT = Shape(
    fields=OWN_EVENT.fields | skip("type"),
    rest=OWN_EVENT,
    tags=BY_TYPE,
    variants=EVENTS,
    signature={"index": int},
    otherwise=OWN_EVENT,
    item="index",
    part="type",
)
SESSION_EVENT = own_event_unless(
    {"processed_at": str, "type": "event_"}, skip("type id event_id processed_at")
)
