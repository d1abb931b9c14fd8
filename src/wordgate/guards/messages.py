"""Finds the text in chat messages, as dicts or as the objects of an SDK or a framework."""

import copy
import json
import re
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from wordgate._core.keyword.encoded import is_encoded

# It raises, or returns a text of the same length: the very same object if nothing matched.
Apply = Callable[[str], str]

_LISTS = (list, tuple, deque, set, frozenset)
_PROSE_KEYS = ("content", "text")  # whatever these hold is read, even if it looks like data
_ROLES = ("system", "developer", "user", "human", "assistant", "ai", "tool")
_LABEL_KEY = re.compile(r"role|(?:\w+_)?(?:id|type)")
_DATA_URI = re.compile(r"data:(?:image|audio|video)/[\w.+-]+;base64,[\w+/=]*", re.ASCII)


def holds_text(value: object) -> bool:
    """The last case is a request or an agent's state, but not a client with a `messages` API."""
    return (
        isinstance(value, (str, Mapping, *_LISTS))
        or _is_message(value)
        or isinstance(_fields(value).get("messages"), _LISTS)
    )


def rewritten(value: Any, apply: Apply) -> Any:
    """`value` with `apply` on each text in it. What changes is copied; all else is shared."""
    return apply(value) if isinstance(value, str) else _inner(value, apply)


def _is_message(value: object) -> bool:
    return hasattr(value, "content") and (hasattr(value, "role") or hasattr(value, "type"))


def _inner(value: Any, apply: Apply, *, is_prose: bool = False) -> Any:
    if isinstance(value, str):
        is_data = not is_prose and (_DATA_URI.fullmatch(value) or is_encoded(value))
        return value if is_data else _string(value, apply)
    if isinstance(value, _LISTS):
        return _items(value, apply)
    fields = _fields(value)
    changes = {}
    for key, old in fields.items():
        # An entry such as `ass` must not be found in the role `assistant`.
        is_label = isinstance(old, str) and isinstance(key, str) and _LABEL_KEY.fullmatch(key)
        if not is_label and (new := _inner(old, apply, is_prose=key in _PROSE_KEYS)) is not old:
            changes[key] = new
    return _changed(value, changes)


def _fields(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return {}
    if is_dataclass(value):
        return {name: getattr(value, name, None) for name in value.__dataclass_fields__}
    if hasattr(value, "model_dump") or _is_message(value):
        return getattr(value, "__dict__", None) or {"content": getattr(value, "content", None)}
    return {}


def _changed(value: Any, changes: dict[Any, Any]) -> Any:
    if not changes:
        return value
    if isinstance(value, Mapping):
        return {**value, **changes}
    value = copy.copy(value)
    for name, new in changes.items():
        object.__setattr__(value, name, new)  # the object may be frozen
    return value


def _string(text: str, apply: Apply) -> str:
    # A tool's arguments or result, in which an escape could hide a word.
    if text.lstrip().startswith(("{", "[")):
        value = None
        with suppress(ValueError, RecursionError):
            value = json.loads(text)
        if (new := _inner(value, apply)) is not value:
            text = json.dumps(new)
    return apply(text)


def _items(container: Any, apply: Apply) -> Any:
    items = list(container)
    # LangChain writes a message as `("assistant", text)`.
    skipped = len(items) == 2 and isinstance(items[0], str) and items[0] in _ROLES
    joined = _with_parts_joined(items[skipped:], apply)
    new = [*items[:skipped], *(_inner(item, apply) for item in joined)]
    if all(one is other for one, other in zip(new, items, strict=True)):
        return container
    if isinstance(container, deque):
        return deque(new, container.maxlen)
    kind = next(kind for kind in _LISTS if isinstance(container, kind))
    return getattr(container, "_make", kind)(new)


def _with_parts_joined(items: Sequence[Any], apply: Apply) -> Sequence[Any]:
    """A model reads the text parts of a message as one, so a word may lie across them."""
    texts = [None if "role" in fields else fields.get("text") for fields in map(_fields, items)]
    parts = {index: text for index, text in enumerate(texts) if isinstance(text, str)}
    if len(parts) < 2:
        return items
    whole, start, result = apply("".join(parts.values())), 0, list(items)
    for index, text in parts.items():
        if (new := whole[start : start + len(text)]) != text:
            result[index] = _changed(items[index], {"text": new})
        start += len(text)
    return result
