"""KeywordFilter: entries as whole words and phrases, disguised or not."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from wordgate._tables import load
from wordgate.guards.base import WordGuard
from wordgate.guards.entries import check_flags, checked_entries

if TYPE_CHECKING:
    from wordgate._core.keyword.glyphs import Characters


class KeywordFilter(WordGuard):
    """Blocks what a reader would see as an entry: `heck` blocks `Heck!` but not `check`.

    A match that an `allow` phrase covers is excused. With `disguises`, it also sees through
    accents, look-alikes, digits for letters, repeats, spacing, emphasis and tag characters.
    """

    __slots__ = ("allow", "disguises")
    allow: tuple[str, ...]
    disguises: bool

    def __init__(
        self, words: Iterable[str], *, allow: Iterable[str] = (), disguises: bool = True
    ) -> None:
        from wordgate._core.keyword.keywords import KeywordMatcher

        check_flags(disguises=disguises)
        entries, allowed = checked_entries("words", words), checked_entries("allow", allow)
        super().__init__(
            KeywordMatcher(_characters(), entries, allowed, disguises),
            {"words": entries, "allow": allowed, "disguises": disguises},
            entries=entries,
            allow=allowed,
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


@cache
def _characters() -> "Characters":
    """The tables that all lists share. Users of the other guards never load them."""
    from wordgate._core.keyword.glyphs import Characters
    from wordgate._tables import looks, traits

    return Characters(load("pieces"), load("outline"), traits.ROWS, looks.ROWS)
