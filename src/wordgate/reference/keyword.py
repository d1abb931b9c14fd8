"""KeywordFilter: an entry matches where glyphs of the text spell it.

Each entry is tried from each glyph, by itself. wordgate.reference.keyword_spelling finds the ways
to spell it; this module says where a match may start and end, and what excuses it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

import regex

from wordgate.reference.encoded import is_emphasised, lies_in_data
from wordgate.reference.folds import nfc
from wordgate.reference.glyphs import TAGS, Glyph, Kind, backwards, is_stroke, read
from wordgate.reference.keyword_spelling import Speller, Spelling, Word
from wordgate.reference.matches import Occurrence, WordGuard

_BLANK = (Kind.SPACE, Kind.MARK)  # a mark is a glyph only when nothing comes before it
_ONE_LETTER_WORDS = ("a", "i", "u")
_WILDCARDS = re.compile(r"(?s)(\*(?![*\s]))?(.*?)((?<![*\s\\])\*)?")
NO_CHANCE = 16  # an entry of so many glyphs is found in encoded data too


class _Entry(NamedTuple):
    words: list[list[Glyph]]
    any_start: bool
    any_end: bool
    rank: int | None  # None for an allowed phrase

    @property
    def glyphs(self) -> list[Glyph]:
        return [glyph for word in self.words for glyph in word]

    @property
    def length(self) -> int:
        """In glyphs, with one for each space."""
        return len(self.glyphs) + len(self.words) - 1

    @property
    def spelling(self) -> object:
        words = [[(glyph.key, sorted(glyph.accents)) for glyph in word] for word in self.words]
        return str(words), self.any_start, self.any_end


class KeywordFilter(WordGuard):
    def __init__(
        self,
        words: Iterable[str],
        *,
        allow: Iterable[str] = (),
        disguises: bool = True,
        wildcards: bool = True,
    ) -> None:
        self._disguises, self._wildcards = disguises, wildcards
        allow = list(allow)
        removed = {self._read(phrase, None).spelling for phrase in allow}
        self.entries = tuple(w for w in words if self._read(w, None).spelling not in removed)
        self._by_first_letter: dict[str, list[_Entry]] = defaultdict(list)
        for rank, text in [*enumerate(self.entries), *((None, phrase) for phrase in allow)]:
            for spelling in {text, re.sub("[ßẞ]", "ss", text)}:
                entry = self._read(spelling, rank)
                for letter in _letters(entry.words[0][0]):
                    self._by_first_letter[letter].append(entry)

    def _read(self, text: str, rank: int | None) -> _Entry:
        any_start = any_end = False
        if self._wildcards and "*" in text and (parts := _WILDCARDS.fullmatch(text.strip())):
            text = parts[0]
            if _is_stem(parts[2]):
                any_start, text, any_end = bool(parts[1]), parts[2], bool(parts[3])
            text = text.replace("\\*", "*")
        glyphs = read(text.replace("I", "i"), disguises=self._disguises)
        if self._disguises and rank is not None and sum(g.kind not in _BLANK for g in glyphs) > 5:
            for glyph in glyphs:  # a long entry also matches without its accents
                glyph.accents.clear()
        groups = groupby(glyphs, lambda glyph: glyph.kind in _BLANK)
        return _Entry([list(word) for blank, word in groups if not blank], any_start, any_end, rank)

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        hides_text = self._disguises and any(ord(char) in TAGS for char in text)
        for reveal_tags in {False, hides_text}:
            glyphs = read(text, disguises=self._disguises, reveal_tags=reveal_tags)
            found = list(_Search(text, glyphs, self._disguises).matches(self._by_first_letter))
            allowed = [(first, last) for first, last, rank in found if rank is None]
            for first, last, rank in found:
                if rank is not None and not any(a <= first and last <= b for a, b in allowed):
                    yield Occurrence(glyphs[first].start, glyphs[last].end, rank)


class _Search:
    """The matches of some entries in one reading of a text."""

    def __init__(self, text: str, glyphs: list[Glyph], disguises: bool) -> None:
        self.text, self.glyphs, self.disguises = text, glyphs, disguises
        self.reveals_tags = any(glyph.hidden for glyph in glyphs)
        self.speller = Speller(glyphs, disguises)
        self.letters = frozenset[str]().union(*map(_letters, glyphs))

    def matches(self, entries: dict[str, list[_Entry]]) -> Iterator[tuple[int, int, int | None]]:
        """First glyph, last glyph and rank. Of an entry's starts for one end, the first counts."""
        seen = set()
        for first in range(len(self.glyphs)):
            for entry in self._worth_trying(first, entries):
                for spelling in self._spellings(first, entry):
                    start = self._word_edge(first, -1) if entry.any_start else first
                    end = self._word_edge(spelling.last, +1) if entry.any_end else spelling.last
                    if entry.rank is None:
                        yield start, end, None
                    elif (entry.rank, spelling.last) not in seen:
                        seen.add((entry.rank, spelling.last))
                        if self._is_new(start, spelling) and self._is_text(start, entry, spelling):
                            yield start, end, entry.rank

    def _worth_trying(self, first: int, entries: dict[str, list[_Entry]]) -> Iterator[_Entry]:
        """Only to save time: the entries that could start here, at a glance."""
        letters, second = _letters(self.glyphs[first]), self._glyph(first + 1)
        seconds = _letters(second) if second and second.in_word else None
        for entry in {id(e): e for letter in letters for e in entries.get(letter, ())}.values():
            opening = entry.words[0][:2]
            if seconds and len(opening) == 2 and not any(seconds & _letters(g) for g in opening):
                continue
            if "*" not in self.letters and not all(self.letters & _letters(g) for g in opening):
                continue
            if self._is_edge(first, -1, opening[0], entry, entry.any_start):
                yield entry

    def _spellings(self, first: int, entry: _Entry) -> Iterator[Spelling]:
        glyph = self.glyphs[first]
        if glyph.joined or (glyph.key != entry.words[0][0].key and self._is_in_flood(first)):
            return
        is_blocked = entry.rank is not None
        length = len(entry.glyphs)
        for spelling in self.speller.spell(entry.words, first):
            if spelling.adds_accents and not (self.disguises and is_blocked and length > 3):
                continue
            outside = filter(None, (self._glyph(first - 1), self._glyph(spelling.last + 1)))
            if spelling.word.crosses_loose_stars and all(g.base.char != "*" for g in outside):
                continue  # as emphasis, they would have a partner: 机**密, but not **机**密
            if spelling.has_stars and not is_blocked:
                continue
            if self._may_start(first, entry, spelling) and self._may_end(entry, spelling):
                yield spelling

    def _is_in_flood(self, at: int) -> bool:
        row = (g.base for g in backwards(self.glyphs, at + 1) if g.kind is not Kind.EMPHASIS)
        return is_stroke(self.glyphs[at].base) and sum(map(is_stroke, islice(row, 4))) == 4

    def _may_start(self, at: int, entry: _Entry, spelling: Spelling) -> bool:
        if not self._is_edge(at, -1, entry.glyphs[0], entry, entry.any_start):
            return False
        if not spelling.starts_spaced:
            return True
        if not self._is_edge(at, -1, entry.glyphs[0], entry, is_wild=False):
            return False
        apostrophe, stem = self._glyph(at - 1), self._glyph(at - 2)
        is_contraction = apostrophe and apostrophe.key == "'" and stem and stem.in_word
        if is_contraction and self.glyphs[at].kind is not Kind.UNSPACED:
            return False  # the `s` of `it's` does not stand alone
        return entry.any_start or not self._spacing_goes_on(at, -1)

    def _may_end(self, entry: _Entry, spelling: Spelling) -> bool:
        word, at, after = spelling.word, spelling.last, self._glyph(spelling.last + 1)
        is_wild = entry.any_end and not word.spaced
        if not self._is_edge(at, +1, entry.glyphs[-1], entry, is_wild) or (after and after.joined):
            return False
        if word.spaced and not entry.any_end and self._spacing_goes_on(at, +1):
            return False
        goes_on = is_wild and after is not None and after.kind is Kind.LETTER
        if not word.is_believable(entry.words[-1], goes_on) or self._is_by_chance(entry, word):
            return False
        if not (word.ends_in_star and after):
            return True
        is_power = after.kind is Kind.DIGIT  # pi**2
        return not (is_power or after.base.char == "*")

    def _is_edge(self, at: int, side: int, letter: Glyph, entry: _Entry, is_wild: bool) -> bool:
        """Whether a match may start (`side` is -1) or end (+1) with `letter` at this glyph."""
        beside = self._glyph(at + side)
        if beside is None or is_wild:
            return True
        if 2 <= entry.length <= 3 and all(g.base.script == "Katakana" for g in entry.glyphs):
            is_wildcard = entry.any_start if side < 0 else entry.any_end
            return is_wildcard or len(entry.words) > 1 or beside.base.script != "Katakana"
        hidden_edge = self.glyphs[at].hidden and not beside.hidden
        return not (letter.in_word and beside.in_word) or hidden_edge

    def _is_by_chance(self, entry: _Entry, word: Word) -> bool:
        """The letters of a short entry often meet by chance: `x.y`, `x*y`, `a S&S`."""
        if entry.glyphs[-1].kind is Kind.UNSPACED:
            return False
        return word.apart if entry.length < 3 else entry.length == 3 and len(word.gap_styles) > 1

    def _is_new(self, start: int, spelling: Spelling) -> bool:
        """Where tags are revealed, a match that touches none is the other reading's to judge."""
        around = self.glyphs[max(start - 1, 0) : spelling.last + 2]
        return not self.reveals_tags or any(glyph.hidden for glyph in around)

    def _is_text(self, start: int, entry: _Entry, spelling: Spelling) -> bool:
        """It is not if it ends in the stars that close some emphasis, or lies in encoded data."""
        last = self.glyphs[spelling.last].end - 1
        if spelling.word.ends_in_star and is_emphasised(self.text, self.glyphs[start].start, last):
            return False
        first = last + 1 - entry.length
        return entry.length >= NO_CHANCE or not lies_in_data(self.text, first, last)

    def _spacing_goes_on(self, at: int, side: int) -> bool:
        """`h e l l o` is a longer word than `h e l l`, but `a h e c k` is two words."""
        row = [self._glyph(at + side * distance) for distance in range(-1, 6)]
        if self.glyphs[at].kind is Kind.UNSPACED:
            return row[2] is not None and row[2].kind is Kind.UNSPACED
        spacer, singles = row[0], []
        for gap, letter, after in (row[2:5], row[4:7]):
            if not (spacer and gap and letter) or gap.base.char != spacer.base.char:
                break
            if gap.in_word or gap.kind is Kind.UNSPACED or letter.kind is not Kind.LETTER:
                break
            if after and (after.in_word or after.base.char == "'"):
                break
            singles.append(letter.key)
        return len(singles) > 1 or any(letter not in _ONE_LETTER_WORDS for letter in singles)

    def _word_edge(self, at: int, side: int) -> int:
        """The last glyph in that direction before one that is no letter or digit."""
        while (beside := self._glyph(at + side)) and beside.in_word:
            at += side
        return at

    def _glyph(self, at: int) -> Glyph | None:
        return self.glyphs[at] if 0 <= at < len(self.glyphs) else None


def _is_stem(text: str) -> bool:
    """Three letters or digits, or two of the wide letters of Chinese, Japanese and Korean."""
    letters = regex.findall(r"[\p{L}\p{M}\p{N}]", nfc(text))
    return len(letters) > 2 or len(regex.findall(r"\p{ea=W}", "".join(letters))) == 2


def _letters(glyph: Glyph) -> frozenset[str]:
    return glyph.base.looks | {glyph.base.char}
