"""How LangChain's messages are read. They hold providers' blocks, which keep their own tables."""

from wordgate.gateway._native.shape import Reading, Shape
from wordgate.gateway.routes import anthropic, openai, responses
from wordgate.gateway.routes.common import (
    ARGUMENTS,
    BY_TYPE,
    FILE,
    PROSE,
    TEXT_PARTS,
    TOOL_DATA,
    Fields,
    each,
    obj,
    skip,
)

_CHAT_MESSAGE = openai.CHAT_REQUEST.fields["messages"].fields
_ITEM = responses.REQUEST.fields["input"].fields
_ANY_BLOCK = (
    _ITEM
    | _ITEM["content"].fields
    | _CHAT_MESSAGE["content"].fields
    | anthropic.REPLY.fields["content"].fields
    | skip("index item_id tool_call_id mime_type source_type")
    | {"args": ARGUMENTS, "base64": FILE, "reasoning": PROSE}
)
_MEDIA = skip("url file_uri") | openai.IMAGE_OPTIONS | {"data": FILE}


def _fields_by_type() -> dict[str, Fields]:
    by_type: dict[str, Fields] = {}
    for table in (
        {"image audio video file media text-plain": _MEDIA},
        responses._ITEM_VARIANTS,
        anthropic._FIELDS_BY_TYPE,
    ):
        for names, fields in table.items():
            for name in names.split():
                by_type[name] = by_type.get(name, _ANY_BLOCK) | fields
    return by_type


def _block(fields: Fields) -> Shape:
    """LangChain moves the fields of a provider's block that it has no name for to `extras`."""
    return Shape(fields=fields | {"extras": Shape(fields=fields)})


_VARIANTS = {name: _block(fields) for name, fields in _fields_by_type().items()}


def _blocks(reading: Reading, *, visible: bool = False) -> Shape:
    return Shape(
        reading,
        fields=_block(_ANY_BLOCK).fields | {"text": Shape(reading)},
        tags=BY_TYPE,
        variants=_VARIANTS,
        joins=TEXT_PARTS,
        visible=visible,
    )


_BLOCKS = _blocks(Reading.PROSE)
_VARIANTS["non_standard"] = obj("type id index", value=_BLOCKS)
_FIELDS = (
    skip("type")
    | each("tool_calls invalid_tool_calls", obj("type id", args=ARGUMENTS))
    | {
        "content": _blocks(Reading.PROSE, visible=True),
        "artifact": TOOL_DATA,
        "additional_kwargs": Shape(fields=_CHAT_MESSAGE | each("reasoning tool_outputs", _BLOCKS)),
    }
)
MESSAGES = obj(
    messages=Shape(
        fields=_FIELDS,
        is_choice=True,
        tags=BY_TYPE,
        variants={"tool": Shape(fields=_FIELDS | {"content": _blocks(Reading.JSON_PROSE)})},
    )
)
