"""KeywordFilter: entries as whole words and phrases, disguised or not."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from wordgate._tables import load
from wordgate.errors import ConfigError
from wordgate.guards.base import WordGuard
from wordgate.guards.entries import check_flags, checked_entries

if TYPE_CHECKING:
    from wordgate._core.keyword.glyphs import Characters

MAX_FOLDED_LENGTH = 128 << 20
LONGEST_FOLD = 18  # ﷺ


class KeywordFilter(WordGuard):
    """Blocks what a reader would see as an entry: `heck` blocks `Heck!` but not `check`.

    `heck*`, `*heck` and `*heck*` match the start, the end or any part of a word, unless `wildcards`
    is false. A match that an `allow` phrase covers is excused. With `disguises`, it also sees
    through accents, look-alikes, digits for letters, repeats, spacing, emphasis and tag characters.
    """

    __slots__ = ("allow", "disguises")
    allow: tuple[str, ...]
    disguises: bool
    _stored_defaults: ClassVar[dict[str, Any]] = {"wildcards": False}

    def __init__(
        self,
        words: Iterable[str],
        *,
        allow: Iterable[str] = (),
        disguises: bool = True,
        wildcards: bool = True,
    ) -> None:
        from wordgate._core.keyword.lexicon import Lexicon
        from wordgate._core.keyword.matcher import KeywordMatcher
        from wordgate.guards.wildcards import parse

        options = {"disguises": disguises, "wildcards": wildcards}
        check_flags(**options)
        words, allow = checked_entries("words", words), checked_entries("allow", allow)
        _check_folded_length(words + allow)
        lexicon = Lexicon(_characters(), words, allow, disguises, parse if wildcards else None)
        super().__init__(
            KeywordMatcher(lexicon),
            {"words": words, "allow": allow, **options},
            entries=lexicon.entries,
            allow=allow,
            disguises=disguises,
        )

    @classmethod
    def builtin(
        cls,
        *languages: str,
        categories: Iterable[str] | None = None,
        words: Iterable[str] = (),
        allow: Iterable[str] = (),
        disguises: bool = True,
    ) -> "KeywordFilter":
        """The built-in lists of `languages`, such as "en"; by default their profanity and slurs.

        `words` adds entries, and `allow` excuses or removes them.
        """
        from wordgate.lists.builtin import builtin_entries

        words, allow = checked_entries("words", words), checked_entries("allow", allow)
        entries, allowed = builtin_entries(languages, categories, words)
        return cls([*words, *entries], allow=[*allow, *allowed], disguises=disguises)


def _check_folded_length(entries: tuple[str, ...]) -> None:
    """Refuses a list before its trie takes gigabytes. An entry with `ß` has two spellings."""
    if 2 * LONGEST_FOLD * sum(map(len, entries)) <= MAX_FOLDED_LENGTH:
        return
    total = 0
    for folded in map(load("caseless").apply, entries):
        total += len(folded) + ("ß" in folded) * (len(folded) + folded.count("ß"))
        if total > MAX_FOLDED_LENGTH:
            raise ConfigError(
                "the list passes the limit of 128 Mi characters once folded, in all its spellings"
            )


@cache
def _characters() -> "Characters":
    """The tables that all lists share. Users of the other guards never load them."""
    from wordgate._core.keyword.glyphs import Characters
    from wordgate._tables import looks, traits, variants

    return Characters(load("pieces"), traits.ROWS, looks.ROWS, variants.ROWS)
