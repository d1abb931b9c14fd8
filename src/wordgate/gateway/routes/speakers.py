"""Who says what in each API's request, for a rule that names `roles` or `turns`.

Each `narrow_` function returns a copy of a request with None for all that such a rule leaves out.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from wordgate.gateway._native.body_walk import as_json
from wordgate.gateway.rules import ROLES, Scope

Request = dict[str, Any]
Roles = frozenset[str]

_SYSTEM, _USER, _ASSISTANT, _TOOL = (frozenset([role]) for role in ROLES)
_ANYONE = frozenset(ROLES)
_BY_NAME = {
    "system": _SYSTEM,
    "developer": _SYSTEM,
    "user": _USER,
    "assistant": _ASSISTANT,
    "model": _ASSISTANT,
    "tool": _TOOL,
    "function": _TOOL,
}


class _Message(NamedTuple):
    value: Any
    roles: Roles
    """Several for an item that holds both a call and its result, or that is of no known type."""
    parts_key: str = ""
    results: tuple[int, ...] = ()
    """The positions of the parts that are a tool's, whoever's the message is."""
    result_keys: tuple[str, ...] = ()
    """If there are any, only these keys of such a part are the tool's."""


class _UnknownRole(Exception):
    """Nobody can tell whose turn it is, so the whole request is screened."""


def narrow_chat(request: Request, scope: Scope) -> Request:
    return _narrow(request, scope, "messages", _read_chat, ("system",))


def narrow_responses(request: Request, scope: Scope) -> Request:
    return _narrow(request, scope, "input", _read_item, ("instructions",), kept=("prompt",))


def narrow_conversation(request: Request, scope: Scope) -> Request:
    return _narrow(request, scope, "items", _read_item, ())


def narrow_gemini(request: Request, scope: Scope) -> Request:
    instructions = ("systemInstruction", "system_instruction")
    wrappers = ("requests", "generateContentRequest", "generate_content_request")
    return _narrow(request, scope, "contents", _read_gemini, instructions, kept=wrappers)


def _narrow(
    request: Request,
    scope: Scope,
    key: str,
    read: Callable[[Any], _Message],
    instructions: tuple[str, ...],
    kept: tuple[str, ...] = (),
) -> Request:
    listed = _plain(request.get(key))
    is_list = isinstance(listed, list)
    if not listed:
        return request
    try:
        messages = [read(_plain(value)) for value in (listed if is_list else [listed])]
    except _UnknownRole:
        return request
    roles = scope.roles or _ANYONE
    first = _last_turn(messages) if scope.last_turn else 0
    values = [
        _said_by(roles, message) if position >= first or message.roles is _ANYONE else None
        for position, message in enumerate(messages)
    ]
    narrowed = dict(request) if scope.roles is None else {}
    narrowed.update({name: request[name] for name in kept if name in request})
    for name in instructions:
        narrowed[name] = request.get(name) if "system" in roles and not first else None
    narrowed[key] = values if is_list else values[0]
    return narrowed


def _last_turn(messages: list[_Message]) -> int:
    """Where the last answer ends. A prefill is none, and nor is a call that a tool replies to."""
    for position in range(len(messages) - 1, 0, -1):
        message = messages[position]
        goes_on = message.roles & (_ASSISTANT | _TOOL) or message.results
        if messages[position - 1].roles == _ASSISTANT and not goes_on:
            return position
    return 0


def _said_by(roles: Roles, message: _Message) -> Any:
    is_wanted, wants_results = bool(message.roles & roles), "tool" in roles
    if not message.results or is_wanted == wants_results:
        return message.value if is_wanted else None
    results = set(message.results)
    parts = [
        _share(part, position in results, message.result_keys, wants_results)
        for position, part in enumerate(message.value[message.parts_key])
    ]
    return (message.value if is_wanted else {}) | {message.parts_key: parts}


def _share(part: Any, has_result: bool, result_keys: tuple[str, ...], is_for_tool: bool) -> Any:
    if not (has_result and result_keys):
        return part if has_result == is_for_tool else None
    members = _plain(part).items()
    return {key: value for key, value in members if (key in result_keys) == is_for_tool}


def _plain(value: object) -> Any:
    return value if type(value) is dict or type(value) is list else as_json(value)


def _roles_named(name: object) -> Roles:
    if not isinstance(name, str) or name not in _BY_NAME:
        raise _UnknownRole
    return _BY_NAME[name]


def _with_results(
    message: Request, roles: Roles, key: str, is_result: Callable[[Request], bool]
) -> _Message:
    parts = message.get(key)
    if not isinstance(parts, (list, tuple)):
        return _Message(message, roles)
    results = (
        position
        for position, part in enumerate(map(_plain, parts))
        if isinstance(part, dict) and is_result(part)
    )
    return _Message(message, roles, key, tuple(results))


def _read_chat(message: Any) -> _Message:
    """OpenAI's, Ollama's and Anthropic's, whose tools speak inside the others' messages."""
    if not isinstance(message, dict):
        raise _UnknownRole
    roles = _roles_named(message.get("role"))
    return _with_results(
        message, roles, "content", lambda part: str(part.get("type")).endswith("tool_result")
    )


def _read_item(item: Any) -> _Message:
    if not isinstance(item, dict):
        return _Message(item, _USER if isinstance(item, str) else _ANYONE)
    kind = str(item.get("type") or "message")
    if kind == "message":
        return _Message(item, _roles_named(item.get("role")))
    if kind.endswith("_output"):
        return _Message(item, _TOOL)
    if kind.endswith("_call") or kind == "reasoning":
        has_result = any(map(item.get, ("output", "outputs", "result", "results", "error")))
        return _Message(item, _ASSISTANT | _TOOL if has_result else _ASSISTANT)
    return _Message(item, _ANYONE)


_GEMINI_RESULTS = (
    *("functionResponse", "toolResponse", "codeExecutionResult"),
    *("function_response", "tool_response", "code_execution_result"),
)


def _read_gemini(content: Any) -> _Message:
    if not isinstance(content, dict) or not isinstance(content.get("parts"), (list, tuple)):
        raise _UnknownRole
    roles = _roles_named(content.get("role") or "user")
    read = _with_results(content, roles, "parts", lambda part: any(map(part.get, _GEMINI_RESULTS)))
    return read._replace(result_keys=_GEMINI_RESULTS)
