"""Text made to be slow. Equal costs a character at both lengths show that time is linear."""

import random

import pytest

import wordgate
from wordgate import reference

from .test_calls import GUARDS, build
from .timing import WORDGATE, check

LENGTH = 500_000
SAMPLE = 120  # the characters that the reference checks: it is far from linear on these texts
LIMITS = dict.fromkeys(GUARDS, 25) | {"KeywordFilter": 250}
# Entries that the floods below keep half matched.
BAIT = ("aaaaaaab", "abababac", "plead", "hellos")
FLOODS = {
    "one letter": ("", "a"),
    "spaced letters": ("", "a b "),
    "marks": ("aaa", "\u0301\u0323"),
    "invisibles": ("aaa", "\u200b\u00ad"),
    "U+FDFA": ("", "\ufdfa"),
}


def near_misses(entries, guard):
    """Entries, and tone keywords, with the last character changed."""
    words = [entry[:-1] + "q" for entry in (*entries, "please", "awesome", "moreover")]
    words = [word for word in words if not guard.blocks(word)]
    return ", ".join(random.Random(0).choices(words, k=LENGTH // 3))


@pytest.mark.parametrize("flood", ["near misses", *FLOODS], ids=lambda name: name.replace(" ", "_"))
@pytest.mark.parametrize("name", GUARDS)
def test_hostile(corpus, race, record, name, flood):
    entries = corpus.entries("ascii", "real") + BAIT
    guard = build(wordgate, name, entries)
    if flood == "near misses":
        # Without the commas each would be a whole token, which is what ProfanityFilter looks up.
        text = near_misses(entries, guard).replace(",", "" if name == "ProfanityFilter" else ",")
    else:
        start, unit = FLOODS[flood]
        text = start + unit * LENGTH
    text, tenth = text[:LENGTH], text[: LENGTH // 10]
    samples = [text[:SAMPLE], f"{text[:SAMPLE]} plead hey"]
    check({WORDGATE: guard.blocks}, build(reference, name, entries).blocks, samples)
    assert not guard.blocks(text)
    contestants = {
        WORDGATE: guard.blocks,
        "at a tenth of the length": lambda _: [guard.blocks(tenth) for _ in range(10)],
    }
    times = race(contestants, [text], per=LENGTH)
    table = f"Hostile text, for each of {LENGTH:,} characters"
    record(table, (name, flood), times.pop(WORDGATE), "ns", times, limit=LIMITS[name])
