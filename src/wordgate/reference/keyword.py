"""KeywordFilter: an entry matches where glyphs of the text spell it as whole words.

Every way of spelling an entry is tried from every glyph, and each word is judged once it is spelt.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from wordgate.reference.glyphs import TAGS, Glyph, Kind, Piece, read
from wordgate.reference.matches import Occurrence, WordGuard

# Gaps are written in the values of `Kind`, and emphasis is taken out of them first.
_LETTER_GAP = re.compile(r"[ .-]*|\?")
_WORD_GAP = re.compile(r" +|- *")
_BLANK = (Kind.SPACE, Kind.MARK)  # a mark is a glyph only when nothing comes before it
_ONE_LETTER_WORDS = ("a", "i", "u")


@dataclass(eq=False)
class _Node:
    """A prefix of some entries. It ends in the glyph `key`, whose base is `base`."""

    key: str = ""
    base: Piece | None = None
    depth: int = 0
    children: dict[str, "_Node"] = field(default_factory=dict)
    rank: int | None = None


class _Step(NamedTuple):
    """Glyph number `at` of the text is read as the last glyph of `node`, perhaps once more."""

    node: _Node
    at: int
    gap: str
    repeats: bool


class KeywordFilter(WordGuard):
    def __init__(
        self, words: Iterable[str], *, allow: Iterable[str] = (), disguises: bool = True
    ) -> None:
        self.entries = tuple(words)
        self._disguises = disguises
        self._blocked = _Entries(self.entries, disguises)
        self._allowed = _Entries(allow, disguises)

    def occurrences(self, text: str) -> Iterator[Occurrence]:
        hides_text = self._disguises and any(ord(char) in TAGS for char in text)
        for reveal_tags in {False, hides_text}:
            glyphs = read(text, disguises=self._disguises, reveal_tags=reveal_tags)
            allowed = list(_Search(self._allowed, glyphs, self._disguises))
            for first, last, rank in _Search(self._blocked, glyphs, self._disguises):
                if not any(start <= first and last <= end for start, end, _ in allowed):
                    yield Occurrence(glyphs[first].start, glyphs[last].end, rank)


class _Entries:
    """A trie of entries, and for each look the letters in them that have it."""

    def __init__(self, entries: Iterable[str], disguises: bool) -> None:
        self.root = _Node()
        self.keys_by_look: dict[str, set[str]] = defaultdict(set)
        for rank, entry in enumerate(entries):
            for spelling in (entry, re.sub("[ßẞ]", "ss", entry)):
                self._add(read(spelling.replace("I", "i"), disguises=disguises), rank)

    def _add(self, glyphs: list[Glyph], rank: int) -> None:
        node = self.root
        for is_blank, group in groupby(glyphs, lambda glyph: glyph.base.kind in _BLANK):
            if is_blank:
                continue
            if node.depth:
                node = node.children.setdefault(" ", _Node(" ", None, node.depth + 1))
            for glyph in group:
                child = _Node(glyph.key, glyph.base, node.depth + 1)
                node = node.children.setdefault(glyph.key, child)
                if glyph.base.kind is Kind.LETTER and not glyph.marks:
                    for look in glyph.base.looks:
                        self.keys_by_look[look].add(glyph.key)
        if node.rank is None:
            node.rank = rank


class _Search:
    """The occurrences of some entries in one reading of a text."""

    def __init__(self, entries: _Entries, glyphs: list[Glyph], disguises: bool) -> None:
        self.entries = entries
        self.glyphs = glyphs
        self.disguises = disguises
        # An asterisk between spaces is a bullet or a product, not emphasis.
        kinds = "".join("x" if glyph.key == "*" else glyph.base.kind.value for glyph in glyphs)
        self.kinds = re.sub("(?<= )x(?= )", "?", kinds).replace("x", "*")
        if not disguises:
            self.kinds = self.kinds.replace("*", "?")

    def __iter__(self) -> Iterator[tuple[int, int, int]]:
        """First glyph, last glyph and rank. An entry counts once for each place where it ends."""
        seen: set[tuple[int, int]] = set()
        for first in range(len(self.glyphs)):
            for rank, last in self._entries_from(first):
                if (rank, last) not in seen:
                    seen.add((rank, last))
                    yield first, last, rank

    def _entries_from(self, first: int) -> Iterator[tuple[int, int]]:
        """The rank and the last glyph of each entry that starts at glyph `first`."""
        pending = [(self.entries.root, first)]
        while pending:
            for word in self._words(*pending.pop()):
                node, last = word[-1].node, word[-1].at
                spaced = any(step.gap for step in word)
                if word[0].at == first and not self._is_edge(word[0], -1, spaced):
                    continue
                ends = self._is_edge(word[-1], +1, spaced) and not self._is_by_chance(word)
                if ends and node.rank is not None:
                    yield node.rank, last
                if " " in node.children:
                    for at, gap in self._next_glyphs(last):
                        if at > last + 1 and (spaced or not gap or _WORD_GAP.fullmatch(gap)):
                            pending.append((node.children[" "], at))

    def _words(self, node: _Node, at: int) -> Iterator[list[_Step]]:
        """Each believable way to spell one more word of an entry, from glyph `at` on."""
        pending = [[_Step(child, at, "", False)] for child in self._children(node, at)]
        if node is self.entries.root:
            pending = [word for word in pending if self._is_edge(word[0], -1, spaced=False)]
        while pending:
            word = pending.pop()
            node = word[-1].node
            if (node.rank is not None or " " in node.children) and self._is_believable(word):
                yield word
            for at, gap in self._next_glyphs(word[-1].at):
                if gap and not self.disguises:
                    break
                steps = [_Step(child, at, gap, False) for child in self._children(node, at)]
                if word[-1].repeats:  # the entry's own double letters come before any repeats
                    steps = [step for step in steps if step.node.key != node.key]
                if self.disguises and _is_letter(node) and self._reads_as(at, node):
                    steps.append(_Step(node, at, gap, True))
                pending += [[*word, step] for step in steps]

    def _next_glyphs(self, last: int) -> Iterator[tuple[int, str]]:
        """Each glyph that may follow glyph `last` in a match, with the gap before it."""
        for at in range(last + 1, len(self.glyphs)):
            gap = self.kinds[last + 1 : at].replace("*", "")
            if not _LETTER_GAP.fullmatch(gap):
                return
            yield at, gap

    def _children(self, node: _Node, at: int) -> list[_Node]:
        keys = {self.glyphs[at].key}
        keys.update(*(self.entries.keys_by_look[look] for look in self._base(at).looks))
        children = [node.children[key] for key in keys - {" "} if key in node.children]
        return [child for child in children if self._reads_as(at, child)]

    def _base(self, at: int) -> Piece:
        """An asterisk between two letters may stand for any vowel."""
        base = self.glyphs[at].base
        if base.char == "*" and at and self.kinds[at - 1 : at + 2] == "a*a":
            return base._replace(looks=frozenset("aeiou"))
        return base

    def _reads_as(self, at: int, node: _Node) -> bool:
        """A glyph is itself, or an unmarked letter that it looks like in another script."""
        if self.glyphs[at].key == node.key:
            return True
        base = self._base(at)
        if node.base is None or not _is_letter(node) or len(node.key) > 1:
            return False
        same_script = base.kind is Kind.LETTER and base.script == node.base.script
        return bool(base.looks & node.base.looks) and not same_script

    def _stand_ins_are_believable(self, steps: list[_Step]) -> bool:
        bases = [self.glyphs[step.at].base for step in steps]
        letters = [base for base in bases if base.kind is Kind.LETTER]
        used = [self.glyphs[step.at].base for step in steps if self._stands_in(step)]
        # One real letter is enough in a long word with more than digits inside it: 1d107.
        is_long = sum(not step.repeats for step in steps) >= 5
        needed = 1 if is_long and not all(map(_is_arithmetic, bases[1:-1])) else 2
        if any(map(_is_arithmetic, used)) and len(letters) < needed:
            return False  # 455, $55, A55, +i+
        if any(base.char == "*" for base in used) and len(letters) < 3:
            return False  # s*x
        return not used or self._is_mixed(steps)  # not a word of another script, or $$$

    def _is_mixed(self, steps: list[_Step]) -> bool:
        bases = [self.glyphs[step.at].base for step in steps]
        return len({base.script if base.kind is Kind.LETTER else base.char for base in bases}) > 1

    def _stands_in(self, step: _Step) -> bool:
        return self.glyphs[step.at].key != step.node.key

    def _is_believable(self, word: list[_Step]) -> bool:
        breaks = [at for at, step in enumerate(word) if not _needs_boundary(step.node)]
        if not all(self._stand_ins_are_believable(word[:end]) for end in [*breaks, len(word)]):
            return False
        if (
            self._stands_in(word[-1])
            and self.glyphs[word[-1].at].key == "!"
            and (not self._is_mixed(word[:-1]) or word[-2].node.key == word[-1].node.key)
        ):
            return False  # tax!, but not t4x!
        for _, group in groupby(word, lambda step: step.node.key):
            run = list(group)
            if any(step.repeats for step in run) and (len(run) < 3 or run == word):
                return False  # good for god, or xxxx for xx
        return not any(step.gap for step in word) or self._is_spaced_singly(word)

    def _is_spaced_singly(self, word: list[_Step]) -> bool:
        """Whether each stretch between gaps is one glyph, or one letter three or more times."""
        stretches: list[list[_Step]] = [[]]
        for step in word:
            if step.gap:
                stretches.append([])
            stretches[-1].append(step)
        return all(
            (len(steps) == 1 or (len(steps) > 2 and _is_letter(steps[0].node)))
            and len({step.node.key for step in steps}) == 1
            and len({glyph.key for glyph in self.glyphs[steps[0].at : steps[-1].at + 1]}) == 1
            for steps in stretches
        )

    def _is_by_chance(self, word: list[_Step]) -> bool:
        """The letters of a short entry often meet by chance: `x.y`, `x*y`, `a S&S`."""
        last = word[-1]
        if self.kinds[last.at] == Kind.UNSPACED.value:
            return False
        if last.node.depth < 3:
            return last.at - word[0].at >= len(word)
        gaps = {_style_of(step.gap) for step in word if step.gap}
        return last.node.depth == 3 and len(gaps) > 1

    def _is_edge(self, step: _Step, side: int, spaced: bool) -> bool:
        """Whether a match may start (`side` is -1) or end (+1) at this step."""
        glyph, beside = self.glyphs[step.at], self._glyph(step.at + side)
        if beside is None:
            return True
        hidden_edge = glyph.hidden and not beside.hidden
        if _needs_boundary(step.node) and beside.in_word and not hidden_edge:
            return False
        if spaced and glyph.base.kind is Kind.UNSPACED:
            return beside.base.kind is not Kind.UNSPACED
        if spaced and side < 0 and beside.key == "'":  # the `s` of `it's` does not stand alone
            stem = self._glyph(step.at - 2)
            if stem and stem.in_word:
                return False
        return not (spaced and self._spacing_goes_on(step.at, side))

    def _spacing_goes_on(self, at: int, side: int) -> bool:
        """`h e l l o` is a longer word than `h e l l`, but `a h e c k` is two words."""
        row = [self._glyph(at + side * distance) for distance in range(-1, 6)]
        spacer, singles = row[0], []
        for gap, letter, after in (row[2:5], row[4:7]):
            if not (spacer and gap and letter) or gap.base != spacer.base:
                break
            if gap.in_word or gap.base.kind is Kind.UNSPACED or letter.base.kind is not Kind.LETTER:
                break
            if after and (after.in_word or after.key == "'"):
                break
            singles.append(letter.key)
        return len(singles) > 1 or any(letter not in _ONE_LETTER_WORDS for letter in singles)

    def _glyph(self, at: int) -> Glyph | None:
        return self.glyphs[at] if 0 <= at < len(self.glyphs) else None


def _is_letter(node: _Node) -> bool:
    return node.base is not None and node.base.kind is Kind.LETTER


def _needs_boundary(node: _Node) -> bool:
    return node.base is not None and node.base.kind in (Kind.LETTER, Kind.DIGIT)


def _style_of(gap: str) -> str:
    if _WORD_GAP.fullmatch(gap) or gap == Kind.OTHER.value:
        return gap[0]
    return Kind.SPACER.value


def _is_arithmetic(base: Piece) -> bool:
    return base.kind is Kind.DIGIT or base.char in "+|"
