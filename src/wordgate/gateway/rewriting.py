"""Makes the masked copy of a body or of an event's payload, and writes JSON out again."""

import json
import re
from typing import Any

from wordgate.gateway._native.body_walk import as_json
from wordgate.gateway._native.slot import Page, Slot
from wordgate.gateway.routes.common import LOGPROBS_FIELDS
from wordgate.gateway.routes.rewritable import (
    has_context,
    kind_of_text,
    must_have_text,
    protocol_objects,
    spells_tokens,
)

_LEFT_OUT = object()
_STRING_OR_INFINITY = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")|Infinity')


def rewrite(page: Page, *, after_masking: bool = False) -> Any:
    """The page's root with its slots masked. It is the root itself if nothing changes.

    `after_masking` says that an earlier event of the same stream was changed.
    """
    copy = _Copy(page.root)
    logprobs: dict[tuple[Any, ...], object] = {}
    blanks: dict[tuple[Any, ...], set[int]] = {}
    for slot in page.take_slots():
        if slot.is_left_out:
            copy.remove(slot.path if slot.is_data else slot.path[:-1])
        elif (masked := slot.masked()) != slot.text:
            copy.put(slot.path, masked)
            logprobs.update(_logprobs_around(slot))
            if not masked.strip() and must_have_text(slot):
                blanks.setdefault(slot.path[:-2], set()).add(slot.path[-2])
    # All of them go, since a token's `bytes` may spell what its text does not.
    for path in sorted(logprobs, key=len, reverse=True):
        if spells_tokens(logprobs[path]):
            copy.put(path, [] if isinstance(copy.open(path), list) else None)
    for path in sorted(blanks, key=len, reverse=True):
        _merge_blank_parts(copy, path, blanks[path])
    copy.close_gaps()
    if (after_masking or copy.root is not page.root) and has_context(page.root):
        copy.remove(("context",))
    return copy.root


def dump_json(value: object, *, ensure_ascii: bool = False) -> bytes:
    """Half of a surrogate pair is written as its escape."""
    try:
        text = json.dumps(value, ensure_ascii=ensure_ascii, separators=(",", ":"), allow_nan=False)
    except ValueError:  # a number too large for a float was read as infinity, which JSON lacks
        text = json.dumps(value, ensure_ascii=ensure_ascii, separators=(",", ":"))
        text = _STRING_OR_INFINITY.sub(lambda match: match[1] or "1e999", text)
    return text.encode(errors="backslashreplace")


def _logprobs_around(slot: Slot) -> dict[tuple[Any, ...], object]:
    return {
        (*slot.path[:depth], key): holder[key]
        for depth, holder in protocol_objects(slot)
        for key in LOGPROBS_FIELDS
        if key in holder
    }


def _merge_blank_parts(copy: "_Copy", path: tuple[Any, ...], blanks: set[int]) -> None:
    """Each gives its spaces, and marks such as `cache_control`, to the text before it."""
    heirs: dict[object, int] = {}
    bequests: dict[int, list[dict[str, Any]]] = {}
    for position, part in enumerate(copy.open(path)):
        if (kind := kind_of_text(part)) is None:
            continue
        if position in blanks and kind in heirs:
            bequests.setdefault(heirs[kind], []).append(part)
            copy.remove((*path, position))
        else:
            heirs[kind] = position
    for position, parts in bequests.items():
        heir = copy.open((*path, position))
        heir["text"] += "".join(part["text"] for part in parts)
        heir.update({key: part[key] for part in parts for key in part if heir.get(key) is None})


class _Copy:
    """Copies a container when something in it first changes. All else stays shared."""

    def __init__(self, root: object) -> None:
        self._top: list[Any] = [root]
        self._copied: set[int] = set()
        self._with_gaps: dict[int, list[Any]] = {}

    @property
    def root(self) -> Any:
        return self._top[0]

    def open(self, path: tuple[Any, ...]) -> Any:
        """The container at `path`, which may be changed."""
        holder: Any = self._top
        for key in (0, *path):
            if id(holder[key]) not in self._copied:
                holder[key] = as_json(holder[key])
                self._copied.add(id(holder[key]))
            holder = holder[key]
        return holder

    def put(self, path: tuple[Any, ...], value: object) -> None:
        if path:
            self.open(path[:-1])[path[-1]] = value
        else:
            self._top[0] = value

    def remove(self, path: tuple[Any, ...]) -> None:
        holder = self.open(path[:-1])
        if isinstance(holder, dict):
            del holder[path[-1]]
        else:
            holder[path[-1]] = _LEFT_OUT  # the other paths need their positions until the end
            self._with_gaps[id(holder)] = holder

    def close_gaps(self) -> None:
        for elements in self._with_gaps.values():
            elements[:] = [element for element in elements if element is not _LEFT_OUT]
