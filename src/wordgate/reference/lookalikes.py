"""Which ASCII letters a character looks like.

The sources are Unicode's confusables data (UTS #39), character names, and one table of the
digits and symbols that people type for letters, which Unicode does not record.
"""

from collections import defaultdict
from functools import cache

import regex
import unicodedata2
from confusable_homoglyphs.confusables import confusables_data

from wordgate.reference.folds import caseless, nfd

TYPED_FOR_LETTERS = {
    **{"0": "o", "1": "il", "2": "z", "3": "e", "4": "a"},
    **{"5": "s", "6": "bg", "7": "t", "8": "b", "9": "g"},
    **{"@": "a", "$": "s", "!": "i", "|": "il", "+": "t"},
    **{"€": "e", "£": "l", "¢": "c", "¥": "y", "§": "s"},
}
_NAMED_AFTER_A_LETTER = regex.compile(
    r"(?:(?:NEGATIVE|CIRCLED|SQUARED|PARENTHESIZED) )*(?:LATIN|REGIONAL INDICATOR SYMBOL) "
    r"(?:(?!SHARP)[A-Z]+ )*?([A-Z])(?: WITH .*| BAR)?"
)
_DECORATION = regex.compile(r"[\p{M}\p{Cf}]")


def named_letter(char: str) -> str:
    """`o` for LATIN SMALL LETTER O WITH STROKE, and empty for a name of another form."""
    named = _NAMED_AFTER_A_LETTER.fullmatch(unicodedata2.name(char, ""))
    return named[1].lower() if named else ""


def looks(char: str) -> frozenset[str]:
    """What a folded character looks like, in any of the cases and styles that fold to it."""
    if char.isascii():
        return frozenset(TYPED_FOR_LETTERS.get(char, "") + char * char.isalpha())
    return frozenset(
        TYPED_FOR_LETTERS.get(char, "") + named_letter(char) + _confusables().get(char, "")
    )


@cache
def _confusables() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str)
    for source, twins in confusables_data.items():
        folded = nfd("".join(map(caseless, _DECORATION.sub("", source))))
        for twin in (_DECORATION.sub("", each["c"]) for each in twins):
            if len(folded) == len(twin) == 1:
                found[folded] += (
                    named_letter(twin) + TYPED_FOR_LETTERS.get(twin, "") * twin.isdigit()
                )
    return dict(found)
