"""The ways in which glyphs of a text can spell one entry of KeywordFilter.

A `Word` keeps only a few facts about how it was spelt, and equal ones are followed once. That
keeps the search polynomial where a glyph may be a letter or a gap.
"""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile
from typing import NamedTuple

from wordgate.reference.glyphs import STOPS, Glyph, Kind, backwards

# Gaps are written in the values of `Kind`, and emphasis is taken out of them first.
_LETTER_GAP = re.compile(r"[ .-]*|\?")
_WORD_GAP = re.compile(r" +|- *")
_SYMBOLS = (Kind.OTHER, Kind.HYPHEN, Kind.SPACER, Kind.EMPHASIS, Kind.EQUALS)
MOST_STARS = 31  # in a row


class Word(NamedTuple):
    """What has been spelt of one word of an entry."""

    spelt: int = 0  # how many of its glyphs
    last: int = -1  # the glyph of the text that was read last
    run: int = 0  # how many glyphs in a row were read as the same letter
    repeats: bool = False  # they are more than the entry has
    splits_run: bool = False  # one ambiguous glyph, written again, was read as another letter
    stretch: int = 0  # glyphs since the last gap
    spaced: bool = False  # two letters had a gap between them
    joined: bool = False  # two different glyphs had none
    apart: bool = False  # two letters had a gap or emphasis between them
    gap_styles: frozenset[str] = frozenset()
    symbols_space: bool = False  # a symbol that could stand for a letter was a gap
    symbols_spell: bool = False  # a symbol stood for a letter
    letters: int = 0  # real ones
    has_own_letter: bool = False  # one of those is no look-alike
    sorts: frozenset[str] = frozenset()  # the script of each letter, and the looks of the others
    stand_ins: bool = False
    digits_stand_in: bool = False  # or one of the operators + and |
    text_inside: bool = False  # between its first and last glyphs is more than those
    text_last: bool = False
    exclaims: bool = False  # it ends in a `!` that is only punctuation
    starred: bool = False
    stars: int = 0  # at its end
    follows_stars: bool = False  # it starts inside another word with stars, as in `a*b`
    crosses_loose_stars: bool = False  # this one is also true of the words before it
    is_vague: bool = False  # it has had two stars in a row

    @property
    def ends_in_star(self) -> bool:
        return self.stars > 0

    def stand_ins_are_believable(self, extra_letters: int = 0) -> bool:
        # One real letter is enough in a long word with more than digits inside it: 1d107.
        needed = 1 if self.spelt >= 5 and self.text_inside else 2
        return not (
            (self.digits_stand_in and self.letters < needed)  # 455, $55, A55, +i+
            or (self.starred and self.letters + extra_letters < 2)  # h***
            or (self.starred and self.digits_stand_in and self.letters < 3)  # c*10**e
            or (self.stand_ins and len(self.sorts) == 1)  # a word of another script, or $$$
        )

    def is_believable(self, letters: list[Glyph], goes_on: bool = False) -> bool:
        """`goes_on` says that a wildcard takes a letter after it."""
        is_foreign = letters[-1].kind is Kind.LETTER and letters[-1].base.script != "Latin"
        is_one_letter = all(_is_same(letter, letters[0]) for letter in letters)
        return self.stand_ins_are_believable(goes_on) and not (
            (self.starred and self.spelt + goes_on < 4)  # s*x
            or (is_foreign and not self.has_own_letter)  # 3GHz for a Russian entry
            or (self.exclaims and not goes_on)  # tax!, but not t4x!
            or (self.repeats and self.run < 3)  # good for god
            or (self.repeats and is_one_letter)  # xxxx for xx
            or (self.spaced and self.stretch == 2)
        )


class Spelling(NamedTuple):
    word: Word  # the entry's last
    starts_spaced: bool  # its first word is spaced
    adds_accents: bool
    has_stars: bool

    @property
    def last(self) -> int:
        return self.word.last


class Speller:
    def __init__(self, glyphs: list[Glyph], disguises: bool) -> None:
        self.glyphs, self.disguises = glyphs, disguises
        self.kinds = "".join(glyph.kind.value for glyph in glyphs)
        if not disguises:
            self.kinds = self.kinds.replace("*", "?")
        stars = "".join("*" if self._is_star(at) else " " for at in range(len(glyphs)))
        # Stars that touch no letter are a bullet, a product or a mask, and no match crosses them.
        # Two may also be emphasis, if another star touches the match.
        self.loose_stars: set[int] = set()
        for start, end in (run.span() for run in re.finditer(r"(?<= )\*+(?= )", stars)):
            before, after = glyphs[start - 1], glyphs[end]
            if before.in_word or after.in_word:
                continue
            if end - start > 2 or before.kind is after.kind is Kind.SPACE:
                self.kinds = self.kinds[:start] + "(" * (end - start) + self.kinds[end:]
            elif end - start == 2 and before.kind is not Kind.SPACE:
                self.loose_stars.add(end - 1)

    def spell(self, words: list[list[Glyph]], first: int) -> set[Spelling]:
        """Each way to spell `words` from glyph `first`. The last word is left to be judged."""
        start = Word(last=first - 1, follows_stars=self._follows_stars(first))
        found = self._spell_word(words[0], start)
        spellings = {Spelling(word, word.spaced, adds, word.starred) for word, adds in found}
        for before, letters in pairwise(words):
            spellings = {
                Spelling(word, old.starts_spaced, old.adds_accents or adds, starred)
                for old in spellings
                if old.word.is_believable(before)
                for start in self._next_words(old.word)
                for word, adds in self._spell_word(letters, start)
                for starred in [old.has_stars or word.starred]
            }
        return spellings

    def _next_words(self, word: Word) -> Iterator[Word]:
        if word.ends_in_star and self._is_star(word.last + 1):
            return
        for at, gap in self._next_glyphs(word.last):
            if at > word.last + 1 and (word.spaced or not gap or _WORD_GAP.fullmatch(gap)):
                yield Word(last=at - 1, crosses_loose_stars=self._crosses_loose_stars(word, at))

    def _spell_word(self, letters: list[Glyph], start: Word) -> Iterator[tuple[Word, bool]]:
        """Each spelling of all of `letters`, and whether it adds accents to them."""
        seen: set[tuple[Word, bool]] = set()
        pending = [(start, False)]
        while pending:
            word, adds = pending.pop()
            if word.spelt == len(letters):
                yield word, adds
            for longer in self._extend(word, letters):
                accents = self.glyphs[longer.last].accents
                step = longer, adds or bool(accents - letters[longer.spelt - 1].accents)
                if step not in seen:
                    seen.add(step)
                    pending.append(step)

    def _extend(self, word: Word, letters: list[Glyph]) -> Iterator[Word]:
        """Each way to read one more glyph: as the next letter, or as the last one again."""
        last = letters[word.spelt - 1] if word.spelt else None
        following = letters[word.spelt] if word.spelt < len(letters) else None
        if last and following and following.kind is Kind.LETTER and self._takes_star(word, last):
            yield word._replace(
                spelt=word.spelt + 1,
                last=word.last + 1,
                run=min(word.run + 1, 3) if _is_same(following, last) else 1,
                repeats=False,
                stretch=3,
                joined=True,
                exclaims=False,
                sorts=frozenset(["*", "mixed"]),
                starred=True,
                stars=word.stars + 1,
                is_vague=word.is_vague or word.ends_in_star,
            )
        for at, gapped in self._after_gaps(word, last, following):
            for letter, is_repeat in ((following, False), (last, True)):
                if letter and self._reads_as(at, letter):
                    if is_repeat and not self._may_repeat(gapped, at, letter):
                        continue
                    if longer := self._add(gapped, at, letter, last, is_repeat):
                        yield longer

    def _takes_star(self, word: Word, last: Glyph) -> bool:
        if not (self.disguises and self._is_star(word.last + 1)) or word.stars == MOST_STARS:
            return False
        is_whole = not (word.apart or word.follows_stars or (word.repeats and word.run < 3))
        return last.kind is Kind.LETTER and is_whole

    def _after_gaps(
        self, word: Word, last: Glyph | None, following: Glyph | None
    ) -> Iterator[tuple[int, Word]]:
        """Each glyph that may be read next, and the word once it has the gap before that glyph."""
        if word.last + 1 < len(self.glyphs):
            yield word.last + 1, word
        if last is None or word.starred or not self.disguises:
            return
        script = last.base.script
        if following and following.base.script == script and self._is_noise(word.last + 1, script):
            yield word.last + 2, word._replace(joined=True, apart=True)
        for at, gap in self._next_glyphs(word.last):
            skipped = self.glyphs[word.last + 1 : at]
            word = word._replace(crosses_loose_stars=self._crosses_loose_stars(word, at))
            if script == "Han" and any(glyph.base.char in STOPS for glyph in skipped):
                return
            if gap and word.stretch != 2:
                style = gap[0] if _WORD_GAP.fullmatch(gap) or gap == "?" else Kind.SPACER.value
                yield (
                    at,
                    word._replace(
                        stretch=0,
                        spaced=True,
                        apart=True,
                        gap_styles=word.gap_styles | {style},
                        symbols_space=word.symbols_space or any(g.base.looks for g in skipped),
                    ),
                )
            elif skipped and not gap:
                yield at, word._replace(joined=True, apart=True)

    def _is_noise(self, at: int, script: str) -> bool:
        """Whether this one glyph may stand inside a Chinese or Korean word."""
        if at + 1 >= len(self.glyphs):
            return False
        glyph = self.glyphs[at]
        is_symbol = glyph.kind in _SYMBOLS
        if script == "Han":
            return (is_symbol or glyph.kind is Kind.SPACE) and glyph.base.char not in STOPS
        return script == "Hangul" and is_symbol

    def _next_glyphs(self, last: int) -> Iterator[tuple[int, str]]:
        """Each glyph that may follow glyph `last` in a match, with the gap before it."""
        for at in range(last + 1, len(self.glyphs)):
            gap = self.kinds[last + 1 : at].replace("*", "")
            if not _LETTER_GAP.fullmatch(gap):
                return
            if not (at > last + 1 and self._is_star(at - 1) and self._is_star(at)):
                yield at, gap

    def _reads_as(self, at: int, letter: Glyph) -> bool:
        """A glyph is itself, or an unmarked letter that it looks like in another script."""
        glyph = self.glyphs[at]
        if letter.accents - glyph.accents - glyph.implied_accents:
            return False
        if glyph.key == letter.key:
            return True
        same_script = glyph.kind is Kind.LETTER and glyph.base.script == letter.base.script
        is_plain = letter.kind is Kind.LETTER and not letter.marks
        return is_plain and bool(glyph.base.looks & letter.base.looks) and not same_script

    def _may_repeat(self, word: Word, at: int, letter: Glyph) -> bool:
        """An ambiguous glyph, such as `1`, repeats only itself, and as one letter throughout."""
        glyph = self.glyphs[at]
        if not self.disguises or letter.kind is not Kind.LETTER:
            return False
        if word.ends_in_star or word.is_vague:
            return False
        is_plain = glyph.key == letter.key or len(glyph.base.looks) == 1
        return is_plain or (self._echoes(at) and not (word.splits_run or word.starred))

    def _echoes(self, at: int) -> bool:
        """Whether the glyph is ambiguous, and is the one before it again, gaps aside."""
        earlier = (each for each in backwards(self.glyphs, at) if each.in_word or each.base.looks)
        return len(self.glyphs[at].base.looks) > 1 and next(earlier).key == self.glyphs[at].key

    def _add(
        self, word: Word, at: int, letter: Glyph, last: Glyph | None, repeat: bool
    ) -> Word | None:
        """Reads glyph `at` as `letter`, which follows `last` in the entry, or is `last` again."""
        is_same = last is not None and _is_same(letter, last)
        after_letter = last is not None and last.kind is Kind.LETTER
        glyph = self.glyphs[at]
        is_real, stands_in = glyph.kind is Kind.LETTER, glyph.key != letter.key
        is_bar = glyph.base.char == "|"  # among gaps, it is one of them
        is_digit = glyph.kind is Kind.DIGIT or glyph.base.char in "+|"
        if word.spelt and not (letter.in_word or word.stand_ins_are_believable()):
            return None  # the part before an entry's punctuation is judged alone as well
        if word.repeats and not repeat and (is_same or word.run < 3):
            return None  # the entry's own double letters come before any repeats
        if word.is_vague and stands_in and len(glyph.base.looks) > 1:
            return None
        if word.repeats and not repeat and self._echoes(at):
            return None
        # Between two gaps stands one glyph, or one letter written the same way again and again.
        is_echo = is_same and letter.kind is Kind.LETTER and glyph.key == self.glyphs[at - 1].key
        sort = glyph.base.script if is_real else min(glyph.base.looks, default="?")
        word = word._replace(
            spelt=word.spelt + (not repeat),
            last=at,
            run=min(word.run + 1, 3) if is_same else 1,
            repeats=repeat,
            splits_run=after_letter and self._echoes(at) and (word.splits_run or not is_same),
            stretch=min(word.stretch + 1, 3),
            joined=word.joined or (word.stretch > 0 and not is_echo) or (stands_in and is_bar),
            symbols_spell=word.symbols_spell or (stands_in and not glyph.in_word),
            letters=min(word.letters + is_real, 3),
            sorts=word.sorts | {sort} if len(word.sorts) < 2 else word.sorts,
            has_own_letter=word.has_own_letter or (is_real and not stands_in),
            stand_ins=word.stand_ins or stands_in,
            digits_stand_in=word.digits_stand_in or (stands_in and is_digit),
            text_inside=word.text_inside or word.text_last,
            text_last=word.spelt > 0 and not is_digit,
            exclaims=stands_in and glyph.base.char == "!" and (len(word.sorts) < 2 or is_same),
            stars=0,
        )
        is_garbled = word.joined or (word.symbols_space and word.symbols_spell)
        return None if word.spaced and is_garbled else word

    def _follows_stars(self, at: int) -> bool:
        """Whether the row of letters, stand-ins and stars before `at` has an inner star."""
        row = takewhile(
            lambda glyph: glyph.in_word or glyph.base.looks or glyph.base.char == "*",
            backwards(self.glyphs, at),
        )
        return "*" in "".join(glyph.base.char for glyph in row).rstrip("*")

    def _crosses_loose_stars(self, word: Word, at: int) -> bool:
        return word.crosses_loose_stars or not self.loose_stars.isdisjoint(range(word.last + 1, at))

    def _is_star(self, at: int) -> bool:
        return at < len(self.glyphs) and self.glyphs[at].base.char == "*"


def _is_same(one: Glyph, other: Glyph) -> bool:
    return (one.key, one.accents) == (other.key, other.accents)
