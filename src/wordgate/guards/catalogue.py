"""The guards that a policy or the command line may name, and how settings become one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from wordgate.errors import ConfigError
from wordgate.guards.base import Guard
from wordgate.guards.keyword import KeywordFilter
from wordgate.guards.profanity import ProfanityFilter
from wordgate.guards.tone import ToneValidator
from wordgate.guards.word_filter import WordFilter
from wordgate.lists.builtin import CATEGORIES, builtin_entries, checked_names
from wordgate.lists.entry import category_of
from wordgate.lists.word_list import WordList

# A guard's message about one entry begins with its argument and index, as in `words[3]`.
_ARGUMENT_AND_INDEX = re.compile(r"(\w+)\[(\d+)\]")


@dataclass(frozen=True)
class Settings:
    """What one guard is built from."""

    words: Sequence[WordList] = ()
    """Its entries, or its tones."""
    allow: Sequence[WordList] = ()
    flags: Mapping[str, bool] = field(default_factory=dict)
    keywords: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The words that replace those of some tones."""

    def with_lists_chosen(
        self, languages: Sequence[str], categories: Sequence[str] | None
    ) -> "Settings":
        """With the built-in lists of `languages` added, and only `categories` if any are named."""
        words, allow = list(self.words), list(self.allow)
        if categories is not None:
            own = set(map(category_of, _joined(words)))
            known = dict.fromkeys([*CATEGORIES, *sorted(map(str.casefold, filter(None, own)))])
            categories = checked_names("category", categories, known)
            chosen = {name for name in own if not name or name.casefold() in categories}
            words = [_in_categories(each, chosen) for each in words]
            categories = [name for name in categories if name in CATEGORIES]
        if languages:
            # `categories` may name only the user's own; the languages must still be real ones.
            entries, phrases = builtin_entries(languages, categories or None, _joined(words))
            if categories == []:
                entries, phrases = [], []
            name = f"builtin {' '.join(languages)}"
            words.append(WordList(name, entries))
            allow.append(WordList(name, phrases))
        if categories is not None and not any(each.entries for each in words):
            raise ConfigError("no entry is in the categories that are named")
        return replace(self, words=words, allow=allow)

    def located(self, message: str) -> str:
        """A guard's `message`, with the entry's own place for its index among all the lists."""
        if found := _ARGUMENT_AND_INDEX.match(message):
            index = int(found[2])
            for each in self.allow if found[1] == "allow" else self.words:
                if index < len(each.entries):
                    return each.place(index) + message[found.end() :]
                index -= len(each.entries)
        return message


@dataclass(frozen=True)
class Kind:
    """A kind of guard. The command line's options are named as its `keys` are."""

    name: str
    guard: type[Guard]
    list_key: str
    """The name of the guard's first argument, in a policy too."""
    flags: tuple[str, ...] = ()
    list_options: tuple[str, ...] = ()
    has_wildcards: bool = False

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.list_key, *self.list_options, *self.flags)

    def build(self, settings: Settings) -> Guard:
        options: dict[str, object] = dict(settings.flags)
        if settings.allow:
            options["allow"] = _joined(settings.allow)
        if settings.keywords:
            options["keywords"] = settings.keywords
        make: Callable[..., Guard] = self.guard
        try:
            return make(_joined(settings.words), **options)
        except ConfigError as error:
            raise ConfigError(settings.located(str(error))) from None


_OWN_LISTS = ("words_file", "categories")
KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "word-filter", WordFilter, "blocked_words", ("case_sensitive", "normalize"), _OWN_LISTS
        ),
        Kind(
            "profanity-filter", ProfanityFilter, "custom_bad_words", ("case_sensitive",), _OWN_LISTS
        ),
        Kind(
            "keyword-filter",
            KeywordFilter,
            "words",
            ("disguises",),
            (*_OWN_LISTS, "builtin", "allow", "allow_file"),
            has_wildcards=True,
        ),
        Kind("tone-validator", ToneValidator, "allowed_tones", (), ("blocked_tones", "keywords")),
    )
}


def kinds_with(key: str) -> list[str]:
    return [name for name, kind in KINDS.items() if key in kind.keys]


def _joined(lists: Sequence[WordList]) -> tuple[str, ...]:
    return tuple(chain.from_iterable(each.entries for each in lists))


def _in_categories(words: WordList, categories: set[str | None]) -> WordList:
    numbered = enumerate(words.entries)
    return words.part(index for index, entry in numbered if category_of(entry) in categories)
