"""Tells the wildcards of a KeywordFilter entry from its literal stars."""

import unicodedata
from typing import NamedTuple

SHORTEST_STEM = 3  # letters; so the grade `A*` is no wildcard


class Wildcards(NamedTuple):
    """`*heck` has the stem `heck` and `any_start`: any letters may come before the stem."""

    stem: str
    any_start: bool
    any_end: bool


def parse(entry: str) -> Wildcards:
    """A star is a wildcard if it stands alone at an end, beside the stem. `\\*` is a plain star."""
    text = entry.strip()
    any_start = text.startswith("*") and text[1:2].strip() not in ("", "*")
    any_end = text.endswith("*") and text[-2:-1].strip() not in ("", "*", "\\")
    stem = text[any_start : len(text) - any_end]
    if _count_letters(stem) < SHORTEST_STEM:
        stem, any_start, any_end = text, False, False
    return Wildcards(stem.replace("\\*", "*"), any_start, any_end)


def _count_letters(stem: str) -> int:
    """Digits count, and so do marks that compose with nothing, such as Hindi's vowel signs."""
    return sum(
        unicodedata.category(char)[0] in "LMN" for char in unicodedata.normalize("NFC", stem)
    )
