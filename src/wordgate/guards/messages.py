"""Finds the text in chat messages, as dicts or as the objects of an SDK or a framework."""

import copy
import json
import re
from collections import UserList, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from wordgate._core.keyword.encoded import is_encoded

# It raises, or returns a text of the same length: the very same object if nothing matched.
Apply = Callable[[str], str]

_LISTS = (list, tuple, deque, set, frozenset, UserList)
# A string under one of these names is read even if it looks like encoded data: it may be a key.
_TEXT_NAME = re.compile(r"(?:content|input|message|part|prompt|question|text)s?|query|history")
_ROLES = ("system", "developer", "user", "human", "assistant", "ai", "tool")
_LABEL_KEY = re.compile(r"role|(?:\w+_)?(?:id|type)")
_DATA_URI = re.compile(r"data:(?:image|audio|video)/[\w.+-]+;base64,[\w+/=]*", re.ASCII)


def holds_text(value: object) -> bool:
    """A request or an agent's state does, but not a client with a `messages` API."""
    if isinstance(value, (str, Mapping, *_LISTS)) or _is_message(value):
        return True
    return any(
        _names_text(name) and isinstance(field, (str, *_LISTS))
        for name, field in _fields(value).items()
    )


def rewritten(name: str, value: Any, apply: Apply) -> Any:
    """An argument with `apply` on each text in it. What changes is copied; all else is shared."""
    if isinstance(value, str):
        return apply(value)
    return _inner(value, apply, is_prose=_names_text(name))


def _names_text(key: object) -> bool:
    return isinstance(key, str) and bool(_TEXT_NAME.fullmatch(key))


def _is_label(key: object, value: object) -> bool:
    """The entry `sist` must not be found in the role `assistant`."""
    is_one_word = isinstance(value, str) and " " not in value
    return is_one_word and isinstance(key, str) and bool(_LABEL_KEY.fullmatch(key))


def _is_message(value: object) -> bool:
    return hasattr(value, "content") and (hasattr(value, "role") or hasattr(value, "type"))


def _inner(value: Any, apply: Apply, *, is_prose: bool = False) -> Any:
    if isinstance(value, str):
        is_data = not is_prose and (_DATA_URI.fullmatch(value) or is_encoded(value))
        return value if is_data else _string(value, apply)
    if isinstance(value, _LISTS):
        return _items(value, apply, is_prose)
    if is_prose and isinstance(value, Iterator) and not hasattr(value, "read"):
        raise TypeError("the input guards would use up an iterator in a message; make it a list")
    changes = {}
    for key, old in _fields(value).items():
        if _is_label(key, old):
            continue
        if (new := _inner(old, apply, is_prose=_names_text(key))) is not old:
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
        own = getattr(value, "__dict__", None) or {"content": getattr(value, "content", None)}
        return {**own, **_extras(value)}
    return {}


def _extras(value: object) -> dict[str, Any]:
    """Where Pydantic keeps the fields that a model does not declare, as `reasoning_content`."""
    return getattr(value, "__pydantic_extra__", None) or {}


def _changed(value: Any, changes: dict[Any, Any]) -> Any:
    if not changes:
        return value
    if isinstance(value, Mapping):
        return {**value, **changes}
    value = copy.copy(value)
    for name, new in changes.items():
        if name in _extras(value):
            _extras(value)[name] = new
        else:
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


def _items(container: Any, apply: Apply, is_prose: bool) -> Any:
    items = list(container)
    # LangChain writes a message as `("assistant", text)`.
    skipped = len(items) == 2 and isinstance(items[0], str) and items[0] in _ROLES
    joined = _with_parts_joined(items[skipped:], apply)
    new = [
        *items[:skipped],
        *(_inner(item, apply, is_prose=is_prose or skipped) for item in joined),
    ]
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
