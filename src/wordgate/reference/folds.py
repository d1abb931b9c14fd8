"""The folds: each maps one code point to zero or more, with no context.

Every fact comes from `unicodedata2` or `regex`. `str.lower` and `unicodedata` would answer for
the Unicode version of the running Python.
"""

from collections.abc import Callable
from functools import lru_cache
from importlib import import_module

import regex
import unicodedata2

Fold = Callable[[str], str]

# The case tables of `regex` have no public name.
_regex = import_module("regex._regex")
_SIMPLE_CASE = regex.IGNORECASE | regex.UNICODE
_FULL_CASE = _SIMPLE_CASE | regex.FULLCASE
_HAS_LOWER_CASE = regex.compile(r"\p{Changes_When_Lowercased}")
_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_MARK_OR_FORMAT = regex.compile(r"[\p{Mn}\p{Mc}\p{Me}\p{Cf}]")

_remembered = lru_cache(maxsize=1 << 16)


def nfc(text: str) -> str:
    return str(unicodedata2.normalize("NFC", text))


def nfd(text: str) -> str:
    return str(unicodedata2.normalize("NFD", text))


def identity(char: str) -> str:
    """WordFilter's fold with `case_sensitive=True, normalize=False`."""
    return char


@_remembered
def lower(char: str) -> str:
    """Unicode's simple lower-case mapping: WordFilter's fold with `normalize=False`."""
    if char in "Iİ":  # regex leaves these two to the locale
        return "i"
    if not _HAS_LOWER_CASE.match(char):
        return char
    # A capital folds to its lower case, except in Cherokee, which folds the other way.
    cases = [_regex.fold_case(_SIMPLE_CASE, char)]
    cases += map(chr, _regex.get_all_cases(_SIMPLE_CASE, ord(char)))
    return str(next(case for case in cases if not _HAS_LOWER_CASE.match(case)))


@_remembered
def nfkc_visible(char: str) -> str:
    """NFKC less the default-ignorable code points: WordFilter's with `case_sensitive=True`."""
    return _IGNORABLE.sub("", unicodedata2.normalize("NFKC", char))


def nfkc_casefold(char: str) -> str:
    """Unicode's NFKC_Casefold: the three steps repeat until nothing changes."""
    before, text = "", char
    while text != before:
        before = text
        text = _regex.fold_case(_FULL_CASE, text.replace("İ", "i\u0307").replace("I", "i"))
        text = _IGNORABLE.sub("", unicodedata2.normalize("NFKC", text))
    return text


@_remembered
def caseless(char: str) -> str:
    """WordFilter's default fold. `ß` stays, or `ass` would block `Straße`."""
    lowered = lower(char)
    return lowered if lowered == "ß" else nfkc_casefold(lowered)


@_remembered
def unmarked(char: str) -> str:
    """NFKD less marks and format characters: ProfanityFilter's with `case_sensitive=True`."""
    return _MARK_OR_FORMAT.sub("", unicodedata2.normalize("NFKD", char))


@_remembered
def unmarked_caseless(char: str) -> str:
    """The default fold of ProfanityFilter, and ToneValidator's."""
    return fold_text(unmarked(char), lower).replace("ı", "i").replace("ς", "σ")


def word_fold(*, case_sensitive: bool, normalize: bool) -> Fold:
    """The fold of a WordFilter with these options."""
    if normalize:
        return nfkc_visible if case_sensitive else caseless
    return identity if case_sensitive else lower


def token_fold(*, case_sensitive: bool) -> Fold:
    """The fold of a ProfanityFilter with this option."""
    return unmarked if case_sensitive else unmarked_caseless


def fold_text(text: str, fold: Fold) -> str:
    return "".join(map(fold, text))


def origins(text: str, fold: Fold) -> list[int]:
    """For each character of the folded text, the index in `text` that it came from."""
    return [index for index, char in enumerate(text) for _ in fold(char)]
