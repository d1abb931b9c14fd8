"""Checks a config's keys and turns its `plugins` into rules.

Whatever would screen less than its author wrote is an error.
"""

import re
from dataclasses import replace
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
    ROLES,
    Config,
    Rule,
    Scope,
    Stage,
)
from wordgate.guards.catalogue import KINDS, Kind
from wordgate.lists.documents import describe, is_absent

_RULE_KEYS: tuple[str, ...] = ("name", "type", "stage", "enabled", "config", "mode", "paths")
_RULE_KEYS += ("id", "replacement", "roles", "turns", "message", "status")
_WORD_LIST_KEYS = [kind.list_key for kind in KINDS.values() if not kind.guard._judges_tone]


def read_config(document: object, file: str | None, *, lenient: bool) -> Config:
    top = Section({} if is_absent(document) else document, file, "", lenient)
    ignored_keys = check_top_keys(top)
    items = top.members.get("plugins")
    if not isinstance(items, (list, tuple)):
        top.fail("plugins", f"expected a list of rules (`- name: …`), found {describe(items)}")
    read: list[tuple[Rule, Section]] = []
    skipped = []
    for position, members in enumerate(items):
        item = top.child(f"plugins[{position}]", members)
        item.check_repeats(["name"])
        name = item.choice("name", [*KINDS, *FERRO_PLUGINS])
        if name in FERRO_PLUGINS:
            skipped.append(f"{name} ({item.place}), a Ferro plugin that wordgate does not have")
            continue
        item.check_keys(_RULE_KEYS, dict.fromkeys(KINDS[name].keys, "put it under config"))
        if item.flag("enabled", True):
            read += [(rule, item) for rule in _read_rules(KINDS[name], item)]
        else:
            skipped.append(f"{name} ({item.place}), disabled")
    rules = tuple(rule for rule, _ in read)
    _check_ids(read)
    for rule, item in read:
        _check_own_words(rule, item, rules)
    return Config(
        rules=rules,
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


def _read_rules(kind: Kind, item: Section) -> list[Rule]:
    """One for each of the item's stages."""
    item.choice("type", ["guardrail"], "guardrail")
    stages = cast(list[Stage], item.choices("stage", get_args(Stage)))
    judges_tone = kind.guard._judges_tone
    if judges_tone and "before_request" in stages:
        item.fail("stage", f"{kind.name} judges replies only; use after_request")
    mode = _read_mode(kind, item)
    scope = _read_scope(item, stages)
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
    rule = Rule(
        plugin=kind.name,
        stage=stages[0],
        guard=guard,
        blocking=mode != "monitor",
        paths=paths or None,
        size=len(settings.words[0].entries if judges_tone else guard.entries),
        settings=settings,
        id=_read_line(item, "id") or kind.name,
        masks=mode == "mask",
        replacement=_read_line(item, "replacement"),
        message=item.text("message") if item.has("message") else None,
        status=_read_status(item),
    )
    return [
        replace(rule, stage=stage, scope=scope if stage == "before_request" else None)
        for stage in stages
    ]


def _read_mode(kind: Kind, item: Section) -> str:
    mode = item.choice("mode", ["block", "mask", "monitor"], "block")
    if mode == "mask" and kind.guard._judges_tone:
        item.fail("mode", f"{kind.name} has no words to mask; use block or monitor")
    if "replacement" in item.members and mode == "block":
        item.fail("replacement", "it does nothing in a rule that blocks; add mode: mask")
    return mode


def _read_scope(item: Section, stages: list[Stage]) -> Scope | None:
    roles = frozenset(item.choices("roles", ROLES)) if "roles" in item.members else None
    last_turn = item.choice("turns", ["all", "last"], "all") == "last"
    if roles is None and not last_turn:
        return None
    if "before_request" not in stages:
        key = "turns" if roles is None else "roles"
        item.fail(key, "it applies to requests only; remove it, or add the stage before_request")
    return Scope(roles, last_turn)


def _read_line(item: Section, key: str) -> str | None:
    if key not in item.members:
        return None
    if isinstance(item.members[key], list):
        item.fail(key, 'expected text, found a list; put it in quotes, as in "[PROJECT]"')
    text = item.text(key)
    if not text.strip() or re.search(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", text):
        item.fail(key, "expected one line of text")
    return text


def _read_status(item: Section) -> int | None:
    if not item.has("status"):
        return None
    value = item.members["status"]
    text = item.text("status") if isinstance(value, str) else str(value)
    if not re.fullmatch(r"[45][0-9][0-9]", text):
        item.fail("status", "expected an HTTP status from 400 to 599")
    return int(text)


def _check_ids(read: list[tuple[Rule, Section]]) -> None:
    owners: dict[tuple[str, Stage], Section] = {}
    for rule, item in read:
        if item.has("id") and (owner := owners.setdefault((rule.id, rule.stage), item)) is not item:
            item.fail("id", f"{owner.place} has the same id at {rule.stage}; give each its own")


def _check_own_words(rule: Rule, item: Section, rules: tuple[Rule, ...]) -> None:
    """What the gateway writes comes back in the next request, and must name no entry either."""
    written = {"replacement": rule.replacement, "message": rule.message}
    if rule.masks and rule.replacement is None:
        written["mode"] = "*" * 16
    for key, text in written.items():
        for other in rules:
            if text is not None and not other.guard._judges_tone and other.guard.blocks(text):
                remedy = "set a replacement for the stars" if key == "mode" else "reword it"
                item.fail(key, f"the rule {other.id} would match what it writes; {remedy}")


def _read_globs(section: Section, key: str) -> tuple[str, ...]:
    patterns = section.texts(key)
    for pattern in patterns:
        if not pattern.startswith(("/", "*")):
            section.fail(key, f"{pattern!r} can match no path; start it with / or *")
    return tuple(patterns)
