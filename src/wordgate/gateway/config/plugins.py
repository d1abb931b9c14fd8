"""The plugins that a config may name, and how each one's `config` becomes a guard."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import wordgate
from wordgate.errors import ConfigError
from wordgate.gateway.config.section import Section, suggest

FERRO_PLUGINS = ("rate-limit", "response-cache", "budget", "max-token", "request-logger")


@dataclass(frozen=True)
class WordPlugin:
    guard_class: str
    words_key: str
    flags: dict[str, bool]
    """Each with its default."""
    lists: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.words_key, "words_file", *self.flags, *self.lists)

    def build(self, config: Section) -> tuple["wordgate.Guard", int]:
        """Return the guard and the number of its words."""
        options: dict[str, object] = {key: config.texts(key) for key in self.lists}
        options |= {key: config.flag(key, default) for key, default in self.flags.items()}

        def make(words: list[str]) -> "wordgate.WordGuard":
            guard: wordgate.WordGuard = getattr(wordgate, self.guard_class)(words, **options)
            return guard

        words = config.texts(self.words_key) + _read_words_file(config)
        if config.lenient:
            words = _drop_refused(words, make, config)
        try:
            guard = make(words)
        except ConfigError as error:
            config.fail("", str(error))
        return guard, len(guard.entries)


class TonePlugin:
    keys = ("allowed_tones",)

    def build(self, config: Section) -> tuple["wordgate.Guard", int]:
        """Return the guard and the number of its tones."""
        by_name = {tone.value.lower(): tone for tone in wordgate.Tone}
        names = config.texts("allowed_tones")
        if not names:
            config.fail("allowed_tones", f"list at least one of {', '.join(by_name)}")
        for name in names:
            if name.lower() not in by_name:
                config.fail("allowed_tones", f"unknown tone {name!r}; {suggest(name, by_name)}")
        return wordgate.ToneValidator([by_name[name.lower()] for name in names]), len(names)


PLUGINS: dict[str, WordPlugin | TonePlugin] = {
    "word-filter": WordPlugin(
        "WordFilter", "blocked_words", {"case_sensitive": False, "normalize": True}
    ),
    "profanity-filter": WordPlugin(
        "ProfanityFilter", "custom_bad_words", {"case_sensitive": False}
    ),
    "keyword-filter": WordPlugin("KeywordFilter", "words", {"disguises": True}, ("allow",)),
    "tone-validator": TonePlugin(),
}


def _read_words_file(config: Section) -> list[str]:
    if "words_file" not in config.members:
        return []
    file = Path(config.file or "").parent / config.text("words_file")
    try:
        return list(wordgate.read_words(file))
    except OSError as error:
        config.fail("words_file", f"cannot read {str(file)!r}: {error.strerror}")
    except ValueError as error:
        config.fail("words_file", str(error))


def _drop_refused(
    words: list[str], make: Callable[[list[str]], object], config: Section
) -> list[str]:
    """Halve the list until each entry that the guard refuses is alone."""
    try:
        make(words)
    except ConfigError as error:
        if not words:
            config.fail("", str(error))
        if len(words) == 1:
            config.tolerate("", str(error), "dropped")
            return []
        middle = len(words) // 2
        halves = (words[:middle], words[middle:])
        return [word for half in halves for word in _drop_refused(half, make, config)]
    return words
