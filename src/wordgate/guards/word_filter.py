"""WordFilter: entries as substrings."""

from collections.abc import Iterable

from wordgate._core.guard.words import SubstringMatcher
from wordgate._core.scan.patterns import Patterns
from wordgate._core.text.fold import Fold
from wordgate._tables import load
from wordgate.guards.base import WordGuard
from wordgate.guards.entries import check_flags, check_line_ends, checked_entries, folded_entries


class WordFilter(WordGuard):
    """Blocks a text that holds an entry anywhere: `cat` blocks `location`.

    With `normalize`, it sees through invisible characters, compatibility forms and canonically
    equivalent spellings. Without it, only case is folded.
    """

    __slots__ = ("case_sensitive", "normalize")
    case_sensitive: bool
    normalize: bool
    _stays_in_line = True

    def __init__(
        self, blocked_words: Iterable[str], *, case_sensitive: bool = False, normalize: bool = True
    ) -> None:
        options = {"case_sensitive": case_sensitive, "normalize": normalize}
        check_flags(**options)
        entries = checked_entries("blocked_words", blocked_words, sees_invisible=not normalize)
        check_line_ends("blocked_words", blocked_words, entries)
        if normalize:
            fold = load("nfkc_visible" if case_sensitive else "caseless")
        else:
            fold = Fold() if case_sensitive else load("lower")
        super().__init__(
            SubstringMatcher(fold, _patterns(entries, fold, normalize)),
            {"blocked_words": entries, **options},
            entries=entries,
            **options,
        )


def _patterns(entries: tuple[str, ...], fold: Fold, normalize: bool) -> Patterns:
    folded = folded_entries("blocked_words", entries, fold)
    patterns = Patterns(folded)
    if normalize and not all(map(str.isascii, entries)):
        from wordgate.guards.spellings import other_spellings

        for rank, entry in enumerate(entries):
            if not entry.isascii():
                for spelling in other_spellings(entry, folded[rank], fold):
                    patterns.add(spelling, rank)
    return patterns
