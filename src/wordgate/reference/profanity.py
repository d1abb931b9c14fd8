"""ProfanityFilter: an entry matches a whole token of the folded text."""

import re
from collections.abc import Iterable, Iterator

from wordgate.reference.folds import fold_text, origins, token_fold
from wordgate.reference.matches import Occurrence, WordGuard

BUILT_IN_WORDS = ("badword", "inappropriate")
_TOKEN = re.compile(r"\S+", re.ASCII)


class ProfanityFilter(WordGuard):
    def __init__(
        self, custom_bad_words: Iterable[str] = (), *, case_sensitive: bool = False
    ) -> None:
        self.entries = (*custom_bad_words, *BUILT_IN_WORDS)
        self._fold = token_fold(case_sensitive=case_sensitive)
        self._ranks: dict[str, int] = {}
        for rank, entry in enumerate(self.entries):
            self._ranks.setdefault(fold_text(entry, self._fold), rank)
        self.words = frozenset(self._ranks)

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        origin = origins(text, self._fold)
        for token in _TOKEN.finditer(fold_text(text, self._fold)):
            if token[0] in self.words:
                start, end = origin[token.start()], origin[token.end() - 1] + 1
                yield Occurrence(start, end, self._ranks[token[0]])
