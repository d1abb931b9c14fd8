"""The core's folds against the reference's, on every code point, through the public API."""

import sys

import pytest
import regex
from guard_cases import WORD_OPTIONS, twins

from wordgate import Tone, WordFilter, reference
from wordgate.reference import folds

EVERY_CHAR = "".join(map(chr, range(sys.maxunicode + 1)))
# The others have no case and no decomposition, and are neither marks nor ignorable.
CANDIDATES = regex.findall(r"[^\p{Cn}\p{Co}\p{Unified_Ideograph}]|\p{DI}", EVERY_CHAR)


@pytest.mark.parametrize("options", WORD_OPTIONS[:3], ids=str)
def test_word_filter_folds(options):
    fold = folds.word_fold(**options)
    changed = [char for char in CANDIDATES if fold(char) != char]
    entries = sorted({f"<{fold(char)}>" for char in changed})
    guard, oracle = twins("WordFilter", entries, **options)
    text = "".join(f"<{char}>" for char in CANDIDATES)
    assert guard.find(text) == oracle.find(text)


@pytest.mark.parametrize("options", WORD_OPTIONS, ids=str)
def test_no_other_code_point_is_folded(options):
    """Each is found as itself: one that was deleted, or merged with another, would not be."""
    fold = folds.word_fold(**options)
    changed = {char for char in CANDIDATES if fold(char) != char}
    kept = [char for char in EVERY_CHAR if char not in changed and not char.isspace()]
    text = "".join(kept)
    entries = [text[start : start + 512] for start in range(0, len(text), 512)]
    assert [match.entry for match in WordFilter(entries, **options).find(text)] == entries


@pytest.mark.parametrize("case_sensitive", [False, True])
def test_profanity_filter_folds(case_sensitive):
    fold = folds.token_fold(case_sensitive=case_sensitive)
    changed = [f"<{char}>" for char in CANDIDATES if fold(char) != char]
    guard, oracle = twins("ProfanityFilter", changed, case_sensitive=case_sensitive)
    assert guard.words == oracle.words
    text = " ".join(f"<{char}>" for char in CANDIDATES)
    assert guard.find(text) == oracle.find(text)


def test_tone_folds():
    guard, oracle = twins("ToneValidator", [Tone.NEUTRAL])
    for char in CANDIDATES:
        folded = folds.unmarked_caseless(char)
        if not folded or min(folded).isascii():
            for text in (f"h{char}i", f"h{char}", f"{char}hi", f"a b c{char}d e!", f"a{char}"):
                assert guard.detect(text) == oracle.detect(text), ascii(text)


def test_the_reference_agrees_with_python_on_simple_case():
    """A check on the oracle itself. Case pairs are stable, so an older Python still knows some."""
    for char in CANDIDATES:
        if char.lower() != char and char != "İ":
            assert folds.lower(char) == char.lower()
    assert reference.WordFilter(["i"], normalize=False).find("İ") == [("i", 0, 1)]
