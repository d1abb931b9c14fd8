"""Keeps a refused turn from ending an Agents SDK session.

The SDK stores a turn before any guardrail has seen it, and never tells a guardrail where the
history ends and the new turn begins. So refusals are remembered, as digests: a blocked item that
comes back with something after it is history.
"""

import json
from collections import OrderedDict
from hashlib import blake2b
from typing import Any

from wordgate import ValidationError
from wordgate.integrations.objects import as_json
from wordgate.integrations.screening import Side

_WITHHELD = "[withheld]"
_MAX_REFUSALS = 100_000

# Each key is a blocked item and the last item of its input. It is shared by all guardrails,
# since servers often build an agent for each request.
_refusals: OrderedDict[tuple[bytes, bytes], None] = OrderedDict()


def admit(side: Side, items: list[Any]) -> list[Any]:
    """`items` less the blocked ones of turns that were refused before. Any other match raises."""
    values = as_json(items)
    if (error := side.check({"input": values})) is None:
        return items
    digests = list(map(_digest, values))
    blocked = _find_blocked(side, values)
    is_history = bool(blocked)
    for index in blocked:
        keys = ((digests[index], last) for last in digests[index:-1])
        key = next((key for key in keys if key in _refusals), None)
        if key is None:
            key, error, is_history = (digests[index], digests[-1]), blocked[index], False
        _remember(key)
    if not is_history:
        raise error
    return _without(items, values, blocked)


def without_blocked(side: Side, items: list[Any]) -> list[Any]:
    values = as_json(items)
    if side.check({"input": values}) is None:
        return items
    return _without(items, values, _find_blocked(side, values))


def _find_blocked(side: Side, values: list[Any]) -> dict[int, ValidationError]:
    errors = enumerate(side.check({"input": [value]}) for value in values)
    return {index: error for index, error in errors if error is not None}


def _digest(value: object) -> bytes:
    return blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).digest()


def _remember(key: tuple[bytes, bytes]) -> None:
    _refusals.pop(key, None)
    _refusals[key] = None
    if len(_refusals) > _MAX_REFUSALS:
        _refusals.popitem(last=False)


def _without(items: list[Any], values: list[Any], blocked: dict[int, ValidationError]) -> list[Any]:
    """A provider refuses a call with no result, and reasoning with nothing after it."""
    results = {index for index in blocked if values[index].get("type") == "function_call_output"}
    calls = {values[index].get("call_id") for index in blocked.keys() - results} - {None}
    kept: list[Any] = []
    is_dropped = False
    for index, value in reversed(list(enumerate(values))):
        is_dropped = (
            (index in blocked and index not in results)
            or value.get("call_id") in calls
            or (is_dropped and value.get("type") == "reasoning")
        )
        if is_dropped:
            continue
        if index in results:
            kept.append({"type": value["type"], "call_id": value["call_id"], "output": _WITHHELD})
        else:
            kept.append(items[index])
    return kept[::-1]
