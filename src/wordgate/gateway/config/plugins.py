"""Reads a plugin's `config` into the settings of its guard, and builds that."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from wordgate.errors import ConfigError
from wordgate.gateway.config.file import before_reading
from wordgate.gateway.config.section import Section, suggest
from wordgate.guards.base import Guard
from wordgate.guards.catalogue import Kind, Settings
from wordgate.guards.tone import TONES, other_tones
from wordgate.lists.reading import read_list
from wordgate.lists.word_list import WordList

FERRO_PLUGINS = ("rate-limit", "response-cache", "budget", "max-token", "request-logger")
_FILE_KEYS = ("path", "column", "encoding")


def build_guard(kind: Kind, config: Section) -> tuple[Guard, Settings]:
    settings = _read_tones(kind, config) if kind.guard._judges_tone else _read_lists(kind, config)
    try:
        return kind.build(settings), settings
    except ConfigError as error:
        if kind.guard._judges_tone or not config.lenient:
            config.fail("", str(error))

    def check(words: WordList) -> None:
        kind.build(Settings([words], flags=settings.flags))

    kept = [_without_refused(words, check, config) for words in settings.words]
    settings = replace(settings, words=kept)
    try:
        return kind.build(settings), settings
    except ConfigError as error:
        config.fail("", str(error))


def _read_tones(kind: Kind, config: Section) -> Settings:
    known = [tone.value.lower() for tone in TONES]
    key = "blocked_tones" if "blocked_tones" in config.members else kind.list_key
    if key != kind.list_key and kind.list_key in config.members:
        config.fail(key, f"it does not go with {kind.list_key}; keep one of the two")
    names = config.texts(key)
    if not names:
        config.fail(key, f"list at least one of {', '.join(known)}")
    for name in names:
        if name.lower() not in known:
            config.fail(key, f"unknown tone {name!r}; {suggest(name, known)}")
    try:
        allowed = names if key == kind.list_key else other_tones(names)
    except ConfigError as error:
        config.fail(key, str(error))
    return Settings([WordList(kind.list_key, allowed)], keywords=_read_keywords(config))


def _read_keywords(config: Section) -> dict[str, list[str]]:
    if "keywords" not in config.members:
        return {}
    tones = config.strict_child("keywords", config.members["keywords"])
    tones.check_repeats(tones.members)
    for name in tones.members:
        if not tones.has(name):
            tones.fail(str(name), "no value; list the words under it, or write [] to mean none")
    return {name: tones.texts(name) for name in tones.members}


def _read_lists(kind: Kind, config: Section) -> Settings:
    # A lenient config may still hold keys that this guard does not take.
    taken = {key: value for key, value in config.members.items() if key in kind.keys}
    config = config.child("", taken)
    words = _listed(config, kind.list_key) + _read_files(config, "words_file")
    allow = _listed(config, "allow") + _read_files(config, "allow_file")
    languages, categories = _names(config, "builtin"), _names(config, "categories")
    if kind.list_key in taken and not (config.has(kind.list_key) or words or languages):
        problem = "no value; list the entries under it, or write [] to mean none"
        config.tolerate(kind.list_key, problem, "the list is empty")
    flags = {key: flag for key in kind.flags if (flag := config.flag(key, None)) is not None}
    try:
        return Settings(words, allow, flags).with_lists_chosen(languages or (), categories)
    except ConfigError as error:
        config.fail("", str(error))


def _listed(config: Section, key: str) -> list[WordList]:
    entries = config.texts(key)
    return [WordList(key, entries)] if entries else []


def _names(config: Section, key: str) -> list[str] | None:
    """One name needs no brackets."""
    if key not in config.members:
        return None
    is_one = config.has(key) and isinstance(config.members[key], str)
    names = [config.text(key)] if is_one else config.texts(key)
    return names or config.fail(key, "nothing is named; list some, or remove the key")


def _read_files(config: Section, key: str) -> list[WordList]:
    if key not in config.members:
        return []
    files = config.members[key]
    if not isinstance(files, list | tuple):
        return [_read_file(config, key, files)]
    if not files:
        config.fail(key, "no file is named; list some, or remove the key")
    return [_read_file(config, f"{key}[{index}]", file) for index, file in enumerate(files)]


def _read_file(config: Section, place: str, value: object) -> WordList:
    if isinstance(value, Mapping):
        file = config.strict_child(place, value)
        file.check_keys(_FILE_KEYS, {})
        name = file.text("path")
        options = {key: file.text(key) for key in ("column", "encoding") if file.has(key)}
    else:
        name, options = config.child("", {place: value}).text(place), {}
    path = Path(config.file or "").parent / name
    before_reading.get()(path)
    try:
        return read_list(path, **options)
    except OSError as error:
        config.fail(place, f"cannot read {str(path)!r}: {error.strerror}")
    except ValueError as error:
        config.fail(place, str(error))


def _without_refused(
    words: WordList, check: Callable[[WordList], None], config: Section
) -> WordList:
    """Halves the list until each entry that the guard refuses is alone."""

    def accepted(indices: range) -> list[int]:
        try:
            check(words.part(indices))
        except ConfigError as error:
            if len(indices) <= 1:
                config.tolerate("", str(error), "dropped")
                return []
            middle = len(indices) // 2
            return accepted(indices[:middle]) + accepted(indices[middle:])
        return list(indices)

    return words.part(accepted(range(len(words.entries))))
