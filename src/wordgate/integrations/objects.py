"""A framework's Python objects as the JSON values that the gateway reads, and back."""

import copy
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from enum import Enum
from io import BytesIO
from typing import Any

from pydantic import BaseModel

from wordgate.gateway._native.data import file_text


def as_json(value: object) -> Any:
    """A file becomes its text, or None if it is media. An unknown object becomes its `str`.

    Nothing is consumed: Pydantic's own conversion would read a file or a generator to its end.
    """
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return {str(key): as_json(member) for key, member in value.items()}
    if isinstance(value, list | tuple | Set):
        return list(map(as_json, value))
    if isinstance(value, BaseModel):
        return as_json(value.model_dump(warnings=False))
    if isinstance(value, BytesIO):
        return None if value.closed else as_json(value.getvalue())
    if isinstance(value, bytes | bytearray):
        return file_text(bytes(value), "")
    if isinstance(value, Enum):
        return as_json(value.value)
    if is_dataclass(value) and not isinstance(value, type):
        return {field.name: as_json(getattr(value, field.name)) for field in fields(value)}
    return str(value)


def with_changes(value: Any, before: Any, after: Any) -> Any:
    """`value`, whose JSON was `before`, with the changes that make it `after`.

    Only what changes is copied, so classes and private attributes survive.
    """
    if before is after or before == after:
        return value
    if isinstance(value, BytesIO):
        file = BytesIO(after.encode())
        vars(file).update(vars(value))  # its name
        return file
    if isinstance(value, list | tuple) and isinstance(after, list):
        if len(after) != len(value):
            return [value[before.index(new)] if new in before else new for new in after]
        changed = list(map(with_changes, value, before, after))
        return changed if isinstance(value, list) else tuple(changed)
    if not (isinstance(value, Mapping | BaseModel) and isinstance(after, dict)):
        return after
    if isinstance(value, Mapping):
        return {
            key: with_changes(member, before[key], after[key]) if key in before else member
            for key, member in value.items()
            if key in after or key not in before
        }
    value = copy.copy(value)
    for key, old in before.items():
        if old != after.get(key):
            setattr(value, key, with_changes(getattr(value, key), old, after.get(key)))
    return value
