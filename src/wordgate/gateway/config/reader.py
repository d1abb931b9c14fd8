"""Checks a config's keys and turns its `plugins` into rules.

Whatever would screen less than its author wrote is an error.
"""

from typing import cast, get_args

from wordgate.gateway.config.plugins import FERRO_PLUGINS, build_guard
from wordgate.gateway.config.section import Section
from wordgate.gateway.config.top_keys import check_top_keys
from wordgate.gateway.config.upstreams import read_upstreams
from wordgate.gateway.rules import (
    DEFAULT_MAX_REQUEST_BYTES,
    DEFAULT_MAX_REQUEST_VALUES,
    DEFAULT_MAX_RESPONSE_BYTES,
    DEFAULT_MAX_RESPONSE_VALUES,
    Config,
    Rule,
    Stage,
)
from wordgate.guards.catalogue import KINDS, Kind
from wordgate.lists.documents import describe, is_absent

_RULE_KEYS = ("name", "type", "stage", "enabled", "config", "mode", "paths")
_WORD_LIST_KEYS = [kind.list_key for kind in KINDS.values() if not kind.guard._judges_tone]


def read_config(document: object, file: str | None, *, lenient: bool) -> Config:
    top = Section({} if is_absent(document) else document, file, "", lenient)
    ignored_keys = check_top_keys(top)
    items = top.members.get("plugins")
    if not isinstance(items, (list, tuple)):
        top.fail("plugins", f"expected a list of rules (`- name: …`), found {describe(items)}")
    rules, skipped = [], []
    for position, members in enumerate(items):
        item = top.child(f"plugins[{position}]", members)
        item.check_repeats(["name"])
        name = item.choice("name", [*KINDS, *FERRO_PLUGINS])
        if name in FERRO_PLUGINS:
            skipped.append(f"{name} ({item.place}), a Ferro plugin that wordgate does not have")
            continue
        item.check_keys(_RULE_KEYS, dict.fromkeys(KINDS[name].keys, "put it under config"))
        if item.flag("enabled", True):
            rules.append(_read_rule(KINDS[name], item))
        else:
            skipped.append(f"{name} ({item.place}), disabled")
    return Config(
        rules=tuple(rules),
        max_request_bytes=top.size("max_request_bytes", DEFAULT_MAX_REQUEST_BYTES),
        max_response_bytes=top.size("max_response_bytes", DEFAULT_MAX_RESPONSE_BYTES),
        max_request_values=top.size("max_request_values", DEFAULT_MAX_REQUEST_VALUES, "values"),
        max_response_values=top.size("max_response_values", DEFAULT_MAX_RESPONSE_VALUES, "values"),
        pass_through=_read_globs(top, "pass_through"),
        skip_fields=frozenset(top.texts("skip_fields")),
        skipped=tuple(skipped),
        ignored_keys=ignored_keys,
        upstreams=read_upstreams(top),
    )


def _read_rule(kind: Kind, item: Section) -> Rule:
    item.choice("type", ["guardrail"], "guardrail")
    stage = cast(Stage, item.choice("stage", get_args(Stage)))
    judges_tone = kind.guard._judges_tone
    if judges_tone and stage != "after_request":
        item.fail("stage", f"{kind.name} judges replies only; use after_request")
    blocking = item.choice("mode", ["block", "monitor"], "block") == "block"
    paths = _read_globs(item, "paths")
    if item.has("paths") and not paths:
        item.tolerate("paths", "no path is listed; remove the key to mean all", "all are screened")

    config = item.child("config", item.members["config"] if item.has("config") else {})
    remedies = {key: f"it goes with {other.name}" for other in KINDS.values() for key in other.keys}
    remedies |= dict.fromkeys(_RULE_KEYS, "put it beside config, not under it")
    if not judges_tone:
        remedies |= dict.fromkeys(_WORD_LIST_KEYS, f"did you mean {kind.list_key}?")
    config.check_keys(kind.keys, remedies)
    guard, settings = build_guard(kind, config)
    return Rule(
        plugin=kind.name,
        stage=stage,
        guard=guard,
        blocking=blocking,
        paths=paths or None,
        size=len(settings.words[0].entries if judges_tone else guard.entries),
        settings=settings,
    )


def _read_globs(section: Section, key: str) -> tuple[str, ...]:
    patterns = section.texts(key)
    for pattern in patterns:
        if not pattern.startswith(("/", "*")):
            section.fail(key, f"{pattern!r} can match no path; start it with / or *")
    return tuple(patterns)
