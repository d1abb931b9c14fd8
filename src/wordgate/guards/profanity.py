"""ProfanityFilter: entries as whole tokens."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

from wordgate._core.guard.words import TokenMatcher, is_token
from wordgate._tables import load
from wordgate.errors import ValidationError
from wordgate.guards.base import WordGuard
from wordgate.guards.entries import check_flags, check_line_ends, checked_entries, folded_entries

BUILT_IN_WORDS = ("badword", "inappropriate")


class ProfanityFilter(WordGuard):
    """Blocks a text in which a token, between whitespace, is an entry: `heck!` is not `heck`.

    Accents, invisible characters and compatibility forms are ignored. `words` holds the
    normalised entries, the two built-in placeholders included.
    """

    __slots__ = ("case_sensitive", "words")
    case_sensitive: bool
    words: frozenset[str]
    _splits_tokens = True
    _stays_in_line = True

    def __init__(
        self, custom_bad_words: Iterable[str] = (), *, case_sensitive: bool = False
    ) -> None:
        check_flags(case_sensitive=case_sensitive)
        custom = checked_entries("custom_bad_words", custom_bad_words)
        check_line_ends("custom_bad_words", custom_bad_words, custom)
        entries = custom + BUILT_IN_WORDS
        fold = load("unmarked" if case_sensitive else "unmarked_caseless")
        folded = folded_entries("custom_bad_words", map(str, entries), fold)
        _warn_of_phrases(folded)
        words = frozenset(folded)
        super().__init__(
            TokenMatcher(fold, folded, words),
            {"custom_bad_words": custom, "case_sensitive": case_sensitive},
            entries=entries,
            words=words,
            case_sensitive=case_sensitive,
        )

    @classmethod
    def with_custom_words(cls, words: Iterable[str]) -> ProfanityFilter:
        return cls(words)

    def _error(self, text: str) -> ValidationError:
        return ValidationError("input", "Input contains inappropriate content")


def _warn_of_phrases(folded: list[str]) -> None:
    if not is_token("".join(folded)):
        phrases = [index for index, word in enumerate(folded) if not is_token(word)]
        others = f" and {len(phrases) - 1} more" if len(phrases) > 1 else ""
        warnings.warn(
            f"custom_bad_words[{phrases[0]}]{others}: an entry with whitespace never matches a "
            "token; use KeywordFilter for phrases",
            stacklevel=3,
        )
