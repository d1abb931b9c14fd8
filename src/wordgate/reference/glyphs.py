"""How KeywordFilter reads a text: as glyphs, each a folded character with what belongs to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import regex
import unicodedata2

from wordgate.reference.folds import caseless, nfc, nfd
from wordgate.reference.lookalikes import looks, named_letter


class Kind(Enum):
    """The values spell a row of glyphs, for the patterns that say what may separate letters."""

    OTHER = "?"
    MARK = "m"
    UNSPACED = "u"  # a letter of a script that needs no spaces between words
    LETTER = "a"
    DIGIT = "0"
    SPACE = " "
    HYPHEN = "-"
    EMPHASIS = "*"
    SPACER = "."
    ENCLOSING = "("
    EQUALS = "="  # it may be noise, but is no gap: code is full of `a=s`


_UNSPACED = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
# The scripts that some rule tells apart.
SCRIPTS = {
    **{name: regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Cyrillic", "Greek")},
    **{name: regex.compile(rf"\p{{{name}}}") for name in ("Han", "Hangul")},
    "Katakana": regex.compile(r"[\p{Katakana}ー]"),
}
_KINDS = {
    Kind.MARK: regex.compile(r"[\p{M}\u0640]"),  # with the tatweel, which stretches Arabic words
    Kind.UNSPACED: regex.compile(
        r"(?=[\p{L}\p{Nl}])[" + "".join(rf"\p{{scx={name}}}" for name in _UNSPACED) + "]"
    ),
    Kind.LETTER: regex.compile(r"[\p{L}\p{Nl}]"),
    Kind.DIGIT: regex.compile(r"\p{Nd}"),
    Kind.SPACE: regex.compile("[ \n]"),
    Kind.HYPHEN: regex.compile("-"),
    Kind.EMPHASIS: regex.compile("[*_~`]"),
    Kind.SPACER: regex.compile(r"[./\\|·•…]"),
    Kind.ENCLOSING: regex.compile(r"""[\p{Ps}\p{Pe}\p{Pi}\p{Pf}"'<>]"""),
    Kind.EQUALS: regex.compile("="),
    Kind.OTHER: regex.compile("(?s)."),
}
_RESPELLED = {**dict.fromkeys("‐‒–−", "-"), **dict.fromkeys("’ʼ", "'")}
_LINE_BREAK = regex.compile("[\n\v\f\r\x85\u2028\u2029]")
_WHITESPACE = regex.compile(r"(?!\n)\p{White_Space}")
# Folded, the first three would join the word before them, and letters in brackets would split one.
_UNFOLDED = regex.compile("[™℠\u0345⒜-⒵🄐-🄩]")
# A ligature becomes its letters. Other signs for several characters (½, ⅲ, ﷺ) stay whole.
_FOLDABLE = regex.compile(r"(?s)\p{M}*(.\p{M}*|(\p{L}\p{M}*){,3})")

# The marks that languages put on Latin, Greek and Cyrillic letters.
ACUTE = "\u0301"
MARKS_OF_ACCENT = (
    "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u0309\u030a\u030b\u030c\u030f\u0311"
    "\u0313\u0314\u031b\u0323\u0324\u0325\u0326\u0327\u0328\u032d\u032e\u0330\u0331\u0342"
)
NO_DOT, RESHAPED = "no dot", "reshaped"  # the accents of ı, and of letters such as ø and ł
DECORATION = regex.compile(
    r"[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]"  # of any script
    r"|(?=\p{M})[\u0591-\u05c7]|[\u0640\u064b-\u0652\u0670]"  # optional in Hebrew and Arabic
)
_CYRILLIC_MARKS = "\u0306\u0308"  # й and ї are letters of their own
# Variants of spelling: marks that a letter may go without, and letters that are one another.
_OPTIONAL_MARKS = {"е": "\u0308", "i": "\u0307", "ا": "\u0653\u0654\u0655"}
_ARABIC_VARIANTS = {"ٱ": "ا", "ة": "ه", "ک": "ك", "ی": "ي"}

# Letters that make one syllable: what comes first, and what joins it.
SYLLABLE_JOINS = (
    ("[เ-ไ]", "[ก-ฮ]"),
    (r"(?![ะาๅ])\p{Thai}", "[ะาๅ]"),
    (r"(?![ゃゅょ])\p{Hiragana}", "[ゃゅょ]"),
    (r"(?![ャュョ])\p{Katakana}", "[ャュョ]"),
)
_SYLLABLE = regex.compile("|".join(map("".join, SYLLABLE_JOINS)))
STOPS = "。、,!?;:…‼⁇⁈⁉\n"  # they end a Chinese clause
TAGS = range(0xE0020, 0xE007F)


class Piece(NamedTuple):
    """A code point of the folded text. With disguises, `char` is its usual spelling."""

    char: str
    kind: Kind
    script: str  # of a letter; scripts that no rule tells apart share a name
    looks: frozenset[str]
    accent: str = ""


@dataclass
class Glyph:
    base: Piece
    start: int
    end: int
    hidden: bool
    joined: bool  # it is of one syllable with the glyph before
    accents: set[str]
    implied_accents: set[str]  # those that a capital goes without
    marks: list[str] = field(default_factory=list)  # those that make it another letter

    @property
    def key(self) -> str:
        """Equal for glyphs that differ in accents at most. Marks may come in any order."""
        return self.base.char + "".join(sorted(self.marks))

    @property
    def kind(self) -> Kind:
        return self.base.kind

    @property
    def in_word(self) -> bool:
        return self.kind in (Kind.LETTER, Kind.DIGIT)


_CAPITAL_I = Piece("i", Kind.LETTER, "none", frozenset("il"))


def read(text: str, *, disguises: bool, reveal_tags: bool = False) -> list[Glyph]:
    glyphs: list[Glyph] = []
    last = " "  # the piece before this one, dropped or not
    after_lower_case = after_tag = False
    for index, char in enumerate(text):
        hidden = reveal_tags and ord(char) in TAGS
        shown = chr(ord(char) & 0x7F) if hidden else char
        pieces = [piece_of(part, disguises) for part in fold(shown)]
        if disguises and shown == "I" and after_lower_case:
            pieces = [_CAPITAL_I]
        elif pieces:
            after_lower_case = "a" <= shown <= "z"
        if after_tag and not hidden:
            pieces = list(map(_muted, pieces))
        after_tag |= hidden
        for piece in pieces:
            if glyphs and piece.kind is Kind.MARK:
                _add_mark(glyphs[-1], piece.char, disguises)
            elif piece.script == "Hangul" and len(syllable := nfc(last + piece.char)) == 1:
                piece = glyphs[-1].base = piece._replace(char=syllable)
            else:
                joined = bool(glyphs and glyphs[-1].kind is Kind.UNSPACED)
                joined &= bool(_SYLLABLE.fullmatch(last + piece.char))
                accents, implied = {piece.accent} - {""}, _implied_accents(shown, disguises)
                glyphs.append(Glyph(piece, index, index, hidden, joined, accents, implied))
            glyphs[-1].end, last = index + 1, piece.char
    return glyphs


def is_stroke(piece: Piece) -> bool:
    """`1`, `|` and `!`. Nobody can see where a word starts in a row of these."""
    return piece.kind is not Kind.LETTER and bool(piece.looks & {"i", "l"})


def _muted(piece: Piece) -> Piece:
    """After a tag, a visible symbol or `1` matches only itself, and a visible star nothing."""
    is_symbol = piece.kind not in (Kind.LETTER, Kind.UNSPACED, Kind.DIGIT, Kind.SPACE, Kind.MARK)
    if not (is_symbol or is_stroke(piece)):
        return piece
    kind = Kind.DIGIT if piece.kind is Kind.DIGIT else Kind.ENCLOSING
    return piece._replace(char=piece.char.replace("*", "\ufffd"), kind=kind, looks=frozenset())


def backwards(glyphs: list[Glyph], end: int) -> Iterator[Glyph]:
    """The glyphs before `end`, nearest first."""
    return map(glyphs.__getitem__, reversed(range(end)))


@lru_cache(maxsize=1 << 16)
def fold(char: str) -> str:
    """WordFilter's fold, then letters taken apart and each kind of separator spelt one way."""
    folded = caseless(char)
    is_numeral = len(folded) > 1 and unicodedata2.category(char) == "Nl"
    if _UNFOLDED.match(char) or is_numeral or not _FOLDABLE.fullmatch(folded):
        folded = char
    parts = "".join(part if _stays_whole(part) else nfd(part) for part in folded)
    parts = _WHITESPACE.sub(" ", _LINE_BREAK.sub("\n", parts))
    return "".join(_RESPELLED.get(part, part) for part in parts)


@lru_cache(maxsize=1 << 16)
def piece_of(char: str, disguises: bool) -> Piece:
    kind = _kind(char)
    script = "other"
    if kind in (Kind.LETTER, Kind.UNSPACED):
        script = next((name for name, has in SCRIPTS.items() if has.match(char)), "other")
    if char == "ı":
        return Piece("i", kind, script, frozenset("i" * disguises), NO_DOT)
    if not disguises or kind not in (Kind.LETTER, Kind.DIGIT, Kind.SPACER, Kind.OTHER):
        return Piece(_variants().get(char, char) if disguises else char, kind, script, frozenset())
    if kind is Kind.LETTER and script == "Latin":  # ø, ł and ʜ are o, l and h
        plain = char if char == "ß" else named_letter(char) or min(looks(char), default=char)
        is_style = plain == char or "LETTER SMALL CAPITAL" in unicodedata2.name(char, "")
        accent = "" if is_style else RESHAPED
        return Piece(plain, kind, script, frozenset(plain * plain.isascii()), accent)
    usual = _variants().get(char, char)
    return Piece(usual, kind, script, looks(usual))


@cache
def _variants() -> dict[str, str]:
    lines = Path(__file__).with_name("han_variants.txt").read_text(encoding="utf-8").splitlines()
    pairs = [pair for line in lines if not line.startswith("#") for pair in line.split()]
    return _ARABIC_VARIANTS | {pair[0]: pair[1] for pair in pairs}


def _kind(char: str) -> Kind:
    return next(kind for kind, has in _KINDS.items() if has.match(char))


def _stays_whole(char: str) -> bool:
    return _kind(char) is Kind.OTHER or bool(SCRIPTS["Hangul"].match(char))


def _implied_accents(char: str, disguises: bool) -> set[str]:
    if char == "I":
        return {NO_DOT}
    return {ACUTE} if disguises and "Α" <= char <= "Ϋ" else set()


def _add_mark(glyph: Glyph, mark: str, disguises: bool) -> None:
    """A mark is an accent, part of the letter, or else a decoration that is dropped."""
    script, is_letter = glyph.base.script, glyph.kind in (Kind.LETTER, Kind.UNSPACED)
    if not disguises:
        glyph.marks.append(mark)
    elif not is_letter or mark in _OPTIONAL_MARKS.get(glyph.base.char, ""):
        pass
    elif script == "Cyrillic" and mark in _CYRILLIC_MARKS:
        glyph.marks.append(mark)
    elif script in ("Latin", "none", "Cyrillic", "Greek") and mark in MARKS_OF_ACCENT:
        glyph.accents.add(mark)
    elif script not in ("Latin", "none") and not DECORATION.match(mark):
        glyph.marks.append(mark)
