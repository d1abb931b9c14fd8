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


def _count_letters(stem: str) -> float:
    """Digits count, and so do marks that compose with nothing, such as Hindi's vowel signs.

    Two Chinese, Japanese or Korean letters are a word, so they count as three.
    """
    return sum(
        1.5 if unicodedata.east_asian_width(char) == "W" else 1
        for char in unicodedata.normalize("NFC", stem)
        if unicodedata.category(char)[0] in "LMN"
    )
