"""Thousands of real words: caught under stacked disguises, and never taken for one another."""

import random
import re
import runpy
from pathlib import Path

import pytest

from wordgate import KeywordFilter

DICTIONARY = Path("/usr/share/dict/american-english-huge")
disguised = runpy.run_path(Path(__file__).parents[2] / "benchmarks" / "disguises.py")["disguised"]


@pytest.fixture(scope="module")
def words():
    """Debian's `wamerican-huge`, or else the words of Python's own help pages."""
    if DICTIONARY.exists():
        text = DICTIONARY.read_text(encoding="utf-8")
    else:
        text = " ".join(pytest.importorskip("pydoc_data.topics").topics.values())
    return sorted({word for word in text.lower().split() if re.fullmatch("[a-z]+", word)})


@pytest.mark.parametrize("count", [1, 2, 3])
def test_stacked_disguises_are_caught(words, count):
    rng = random.Random(count)
    entries = rng.choices([word for word in words if len(word) > 3], k=4000)
    guard = KeywordFilter(entries)
    missed = [
        text
        for entry in entries
        if not guard.blocks(text := f"you are a {disguised(entry, count, rng)} today")
    ]
    assert not guard.blocks("you are a today")
    assert len(missed) <= len(entries) // 200, missed


def test_no_other_word_is_blocked(words):
    entries = random.Random(0).sample(words, len(words) // 10)
    # A letter three times, as in `viii`, is a repeat by the rule.
    others = [word for word in words if not re.search(r"(.)\1\1", word) or word in entries]
    guard = KeywordFilter(entries)
    assert {word for word in others if guard.blocks(word)} == set(entries)
