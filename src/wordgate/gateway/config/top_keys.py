"""Checks a config's top-level keys.

The rest of a Ferro file is not ours to check, but a misplaced or misspelt key of ours is a slip.
"""

import difflib
from collections.abc import Mapping

from wordgate.gateway.config.section import Section
from wordgate.guards.catalogue import kinds_with
from wordgate.lists.documents import Scalar

TOP_KEYS = (
    "plugins",
    "max_request_bytes",
    "max_response_bytes",
    "max_request_values",
    "max_response_values",
    "pass_through",
    "skip_fields",
    "upstreams",
)
# A rule's `name` and `type` are left out: at the top they may well describe the file.
_KEYS_OF_RULES = ("enabled", "mode", "paths", "stage")


def check_top_keys(top: Section) -> tuple[str, ...]:
    """Gives the keys that are ignored."""
    top.check_repeats(TOP_KEYS)
    others = {str(key): value for key, value in top.members.items() if key not in TOP_KEYS}
    used = _identities_in(list(map(top.members.get, TOP_KEYS))) if others else set()
    ignored = []
    for key, value in others.items():
        if key != key.lstrip() or key == "config":
            top.fail("", f"{key!r} belongs to a rule; indent it with plain spaces")
        if id(value) in used:  # it holds a YAML anchor, as `words: &words [heck]` does
            continue
        if key in _KEYS_OF_RULES:
            top.tolerate(key, "belongs to a rule; put it beside each rule's name", "ignored")
        elif kinds_with(key):
            top.tolerate(key, "belongs to a rule; indent it under the rule's config", "ignored")
        elif close := difflib.get_close_matches(key.lower(), TOP_KEYS, n=1, cutoff=0.75):
            top.tolerate("", f"unknown key {key!r}; did you mean {close[0]}?", "ignored")
        ignored.append(key)
    return tuple(ignored)


def _identities_in(values: list[object]) -> set[int]:
    """The `id` of each value, at any depth, that a YAML alias could stand for."""
    found: set[int] = set()
    while values:
        value = values.pop()
        if isinstance(value, Mapping | list | Scalar) and id(value) not in found:
            found.add(id(value))
            if not isinstance(value, Scalar):
                values.extend(value.values() if isinstance(value, Mapping) else value)
    return found
