"""How KeywordFilter reads a text: as glyphs, each a folded character with what belongs to it."""

from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

import regex

from wordgate.reference.folds import caseless, nfd
from wordgate.reference.lookalikes import looks, named_letter


class Kind(Enum):
    """The values spell a row of glyphs, for the patterns that say what may separate letters."""

    MARK = "m"
    UNSPACED = "u"  # a letter of a script that needs no spaces between words
    LETTER = "a"
    DIGIT = "0"
    SPACE = " "
    HYPHEN = "-"
    EMPHASIS = "*"
    SPACER = "."
    ENCLOSING = "("
    OTHER = "?"


_UNSPACED = ("Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar")
_SCRIPTS = {name: regex.compile(rf"\p{{{name}}}") for name in ("Latin", "Cyrillic", "Greek")}
_KINDS = {
    Kind.MARK: regex.compile(r"[\p{M}\u0640]"),  # with the tatweel, which stretches Arabic words
    Kind.UNSPACED: regex.compile(
        r"(?=[\p{L}\p{Nl}])[" + "".join(rf"\p{{scx={name}}}" for name in _UNSPACED) + "]"
    ),
    Kind.LETTER: regex.compile(r"[\p{L}\p{Nl}]"),
    Kind.DIGIT: regex.compile(r"\p{Nd}"),
    Kind.SPACE: regex.compile(" "),
    Kind.HYPHEN: regex.compile("-"),
    Kind.EMPHASIS: regex.compile("[*_~`]"),
    Kind.SPACER: regex.compile(r"[./\\|·•]"),
    Kind.ENCLOSING: regex.compile(r"""[\p{Ps}\p{Pe}\p{Pi}\p{Pf}"'<>=]"""),
    Kind.OTHER: regex.compile("(?s)."),
}
_RESPELLED = {**dict.fromkeys("‐‒–−", "-"), **dict.fromkeys("’ʼ", "'")}
_WHITESPACE = regex.compile(r"\p{White_Space}")
# Folded, the first three would join the word before them, and letters in brackets would split one.
_UNFOLDED = regex.compile("[™℠\u0345⒜-⒵🄐-🄩]")
ACCENT = regex.compile(
    r"[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]"  # of any script
    r"|(?=\p{M})[\u0591-\u05c7]|[\u0640\u064b-\u0652\u0670]"  # optional in Hebrew and Arabic
)
CYRILLIC_MARKS = "\u0306\u0308"  # й, ё, ї
# Letters that make one syllable: what comes first, and what joins it.
SYLLABLE_JOINS = (
    (r"\p{hst=L}", r"\p{hst=V}"),
    (r"\p{hst=V}", r"\p{hst=T}"),
    ("[เ-ไ]", "[ก-ฮ]"),
    (r"(?![ะาๅ])\p{Thai}", "[ะาๅ]"),
    (r"(?![ゃゅょ])\p{Hiragana}", "[ゃゅょ]"),
    (r"(?![ャュョ])\p{Katakana}", "[ャュョ]"),
)
_SYLLABLE = regex.compile("|".join(map("".join, SYLLABLE_JOINS)))
TAGS = range(0xE0020, 0xE007F)


class Piece(NamedTuple):
    """A code point of the folded text."""

    char: str
    kind: Kind
    script: str  # of a letter; scripts that no rule tells apart share a name
    looks: frozenset[str]


@dataclass
class Glyph:
    base: Piece
    marks: str
    start: int
    end: int
    hidden: bool

    @property
    def key(self) -> str:
        """Equal for glyphs that count as the same. Marks may come in any order."""
        return self.base.char + "".join(sorted(self.marks))

    @property
    def in_word(self) -> bool:
        return self.base.kind in (Kind.LETTER, Kind.DIGIT)


_CAPITAL_I = Piece("i", Kind.LETTER, "none", frozenset("il"))


def read(text: str, *, disguises: bool, reveal_tags: bool = False) -> list[Glyph]:
    glyphs: list[Glyph] = []
    last = ""  # the piece before this one, dropped or not
    after_lower_case = False
    for index, char in enumerate(text):
        hidden = reveal_tags and ord(char) in TAGS
        shown = chr(ord(char) & 0x7F) if hidden else char
        if disguises and shown == "I" and after_lower_case:
            pieces: tuple[Piece, ...] = (_CAPITAL_I,)
        elif pieces := fold(shown, disguises):
            after_lower_case = "a" <= shown <= "z"
        for piece in pieces:
            if glyphs and _attaches(piece, last, glyphs[-1].base):
                glyphs[-1].end = index + 1
                if not (disguises and _is_decoration(piece, glyphs[-1].base)):
                    glyphs[-1].marks += piece.char
            else:
                glyphs.append(Glyph(piece, "", index, index + 1, hidden))
            last = piece.char
    return glyphs


@lru_cache(maxsize=1 << 16)
def fold(char: str, disguises: bool) -> tuple[Piece, ...]:
    """WordFilter's fold, then letters taken apart and each kind of separator spelt one way."""
    folded = char if _UNFOLDED.match(char) else caseless(char)
    parts = "".join(part if _kind(part) is Kind.OTHER else nfd(part) for part in folded)
    parts = _WHITESPACE.sub(" ", parts)
    return tuple(piece_of(_RESPELLED.get(part, part), disguises) for part in parts)


def piece_of(char: str, disguises: bool) -> Piece:
    kind = _kind(char)
    script = next((name for name, has in _SCRIPTS.items() if has.match(char)), "other")
    if not disguises or kind not in (Kind.LETTER, Kind.DIGIT, Kind.SPACER, Kind.OTHER):
        return Piece(char, kind, script, frozenset())
    if kind is Kind.LETTER and script == "Latin":  # ø, ł and ʜ are o, l and h
        if char != "ß":
            char = named_letter(char) or min(looks(char), default=char)
        return Piece(char, kind, script, frozenset(char * char.isascii()))
    return Piece(char, kind, script, looks(char))


def _kind(char: str) -> Kind:
    return next(kind for kind, has in _KINDS.items() if has.match(char))


def _attaches(piece: Piece, last: str, base: Piece) -> bool:
    in_syllable = base.kind is Kind.UNSPACED and _SYLLABLE.fullmatch(last + piece.char)
    return piece.kind is Kind.MARK or bool(in_syllable)


def _is_decoration(mark: Piece, base: Piece) -> bool:
    if base.kind not in (Kind.LETTER, Kind.UNSPACED) or base.script in ("Latin", "none"):
        return True
    if base.script == "Cyrillic" and mark.char in CYRILLIC_MARKS:
        return False
    return bool(ACCENT.match(mark.char))
