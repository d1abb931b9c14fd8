"""Checks a config's keys and turns its `plugins` into rules.

Whatever would screen less than its author wrote is an error.
"""

import difflib
from typing import cast, get_args

from wordgate.gateway.config.plugins import FERRO_PLUGINS, PLUGINS, WordPlugin
from wordgate.gateway.config.section import Section, describe, is_absent
from wordgate.gateway.rules import (
    DEFAULT_MAX_REQUEST_BYTES,
    DEFAULT_MAX_RESPONSE_BYTES,
    Config,
    Rule,
    Stage,
)

_TOP_KEYS = ("plugins", "max_request_bytes", "max_response_bytes", "pass_through", "skip_fields")
_RULE_KEYS = ("name", "type", "stage", "enabled", "config", "mode", "paths")
_WORD_LIST_KEYS = [
    plugin.words_key for plugin in PLUGINS.values() if isinstance(plugin, WordPlugin)
]


def read_config(document: object, file: str | None, *, lenient: bool) -> Config:
    top = Section({} if is_absent(document) else document, file, "", lenient)
    _check_top_keys(top)
    items = top.members.get("plugins")
    if not isinstance(items, (list, tuple)):
        top.fail("plugins", f"expected a list of entries (`- name: …`), found {describe(items)}")
    rules, skipped = [], []
    for position, members in enumerate(items):
        item = top.child(f"plugins[{position}]", members)
        item.check_repeats(["name"])
        name = item.choice("name", [*PLUGINS, *FERRO_PLUGINS])
        if name in FERRO_PLUGINS:
            skipped.append(f"{name} ({item.place}), a Ferro plugin that wordgate does not have")
            continue
        item.check_keys(_RULE_KEYS, dict.fromkeys(PLUGINS[name].keys, "put it under config"))
        if item.flag("enabled", True):
            rules.append(_read_rule(name, item))
            if not item.has("config"):
                _check_not_outdented(top, PLUGINS[name].keys, item.place)
        else:
            skipped.append(f"{name} ({item.place}), disabled")
    return Config(
        rules=tuple(rules),
        max_request_bytes=top.size("max_request_bytes", DEFAULT_MAX_REQUEST_BYTES),
        max_response_bytes=top.size("max_response_bytes", DEFAULT_MAX_RESPONSE_BYTES),
        pass_through=_read_globs(top, "pass_through"),
        skip_fields=frozenset(top.texts("skip_fields")),
        skipped=tuple(skipped),
    )


def _check_top_keys(top: Section) -> None:
    """The rest of a Ferro file is not ours to check, but a near miss of our keys is a slip."""
    top.check_repeats(_TOP_KEYS)
    for key in top.members:
        if str(key) != str(key).lstrip() or key == "config":
            top.fail("", f"{key!r} belongs to an entry; indent it with plain spaces")
        close = difflib.get_close_matches(str(key).lower(), _TOP_KEYS, n=1, cutoff=0.88)
        if close and key not in _TOP_KEYS:
            top.tolerate("", f"unknown key {key!r}; did you mean {close[0]}?", "ignored")


def _check_not_outdented(top: Section, keys: tuple[str, ...], place: str) -> None:
    for key in keys:
        if key in top.members:
            top.tolerate(key, f"belongs to an entry; indent it under {place}.config", "ignored")


def _read_rule(name: str, item: Section) -> Rule:
    plugin = PLUGINS[name]
    item.choice("type", ["guardrail"], "guardrail")
    stage = cast(Stage, item.choice("stage", get_args(Stage)))
    judges_tone = not isinstance(plugin, WordPlugin)
    if judges_tone and stage != "after_request":
        item.fail("stage", f"{name} judges replies only; use after_request")
    blocking = item.choice("mode", ["block", "monitor"], "block") == "block"
    paths = _read_globs(item, "paths")
    if item.has("paths") and not paths:
        item.tolerate("paths", "no path is listed; remove the key to mean all", "all are screened")

    config = item.child("config", item.members["config"] if item.has("config") else {})
    remedies = dict.fromkeys(_RULE_KEYS, "put it beside config, not under it")
    if isinstance(plugin, WordPlugin):
        remedies |= dict.fromkeys(_WORD_LIST_KEYS, f"did you mean {plugin.words_key}?")
    config.check_keys(plugin.keys, remedies)
    guard, size = plugin.build(config)
    return Rule(
        plugin=name,
        stage=stage,
        guard=guard,
        blocking=blocking,
        paths=paths or None,
        size=size,
    )


def _read_globs(section: Section, key: str) -> tuple[str, ...]:
    patterns = section.texts(key)
    for pattern in patterns:
        if not pattern.startswith(("/", "*")):
            section.fail(key, f"{pattern!r} can match no path; start it with / or *")
    return tuple(patterns)
