"""WordFilter: an entry matches anywhere in the folded text."""

from collections.abc import Iterable, Iterator

import ahocorasick

from wordgate.reference.folds import fold_text, origins, word_fold
from wordgate.reference.matches import Occurrence, WordGuard
from wordgate.reference.spellings import spellings


class WordFilter(WordGuard):
    def __init__(
        self, blocked_words: Iterable[str], *, case_sensitive: bool = False, normalize: bool = True
    ) -> None:
        self.entries = tuple(blocked_words)
        self._fold = fold = word_fold(case_sensitive=case_sensitive, normalize=normalize)
        self._automaton = ahocorasick.Automaton()
        for rank, entry in enumerate(self.entries):
            for spelling in spellings(entry, fold) if normalize else [fold_text(entry, fold)]:
                if spelling not in self._automaton:
                    self._automaton.add_word(spelling, (rank, len(spelling)))
        self._automaton.make_automaton()

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        if not self.entries:
            return
        origin = origins(text, self._fold)
        for last, (rank, length) in self._automaton.iter(fold_text(text, self._fold)):
            yield Occurrence(origin[last - length + 1], origin[last] + 1, rank)
