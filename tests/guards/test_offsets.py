"""Matches planted at every offset, so that they cross each vector, lane and block edge.

The core picks its algorithm from the list, so the lists differ in size, alphabet and length.
"""

import random
import string
from functools import cache

import pytest
from guard_cases import assert_same_answers, twins

from wordgate import ProfanityFilter, Tone, ToneValidator, WordFilter, reference

LATIN = string.ascii_lowercase
CYRILLIC = "".join(map(chr, range(0x430, 0x450)))
HAN = "".join(map(chr, range(0x4E00, 0x6000)))
ASTRAL = "".join(map(chr, range(0x20000, 0x20200)))

# name: (alphabet, number of entries, shortest, longest)
LISTS = {
    "single": (LATIN, 1, 6, 6),
    "few": (LATIN, 5, 4, 10),
    "dozens": (LATIN, 50, 3, 10),
    "hundreds": (LATIN, 400, 3, 12),
    "thousands": (LATIN, 4000, 4, 12),
    "two letters": ("ab", 20, 12, 20),
    "one character": (LATIN + "😀é机", 8, 1, 1),
    "short and long": (LATIN + string.digits + "😀", 60, 1, 9),
    "longest": (LATIN, 3, 1024, 1024),
    "cyrillic": (CYRILLIC, 130, 3, 9),
    "huge alphabet": (HAN, 3000, 1, 4),
    "astral": (ASTRAL + LATIN, 200, 2, 5),
}
WIDTHS = {"ascii": "", "latin-1": "¿", "two bytes": "—", "four bytes": "🙂"}
LENGTH = 4400
# Every offset near the ends and near each multiple of 256.
EDGES = [at for at in range(LENGTH + 1) if min(at, LENGTH - at) < 70 or (at + 9) % 256 < 12]


@cache
def word_list(name):
    alphabet, count, shortest, longest = LISTS[name]
    rng = random.Random(name)
    return ["".join(rng.choices(alphabet, k=rng.randint(shortest, longest))) for _ in range(count)]


@cache
def clean_text(name, width):
    """Near misses of the list's entries, with each real match broken."""
    rng = random.Random(name + width)
    pieces = [entry[:-1][:40] for entry in word_list(name)[:50]] + [" ", ", ", WIDTHS[width]]
    text = (WIDTHS[width] + "".join(rng.choices(pieces, k=4 * LENGTH)))[:LENGTH].ljust(LENGTH)
    return reference.WordFilter(word_list(name)).mask(text, "~")


def disguised(entry, variant):
    """The entry as it is, in capitals, or with deleted or widened characters."""
    half = len(entry) // 2
    wide = {ord(char): ord(char) + 0xFEE0 for char in LATIN}
    return [
        entry,
        entry.upper(),
        entry[:half] + "\xad" + entry[half:],
        "\u200b".join(entry),
        entry[:half] + "\u200d" * 150 + entry[half:],
        entry.translate(wide),
    ][variant % 6]


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", LISTS)
def test_word_filter_at_every_offset(backend, name, width):
    entries, clean = word_list(name), clean_text(name, width)
    guard = WordFilter(entries)
    for at in range(LENGTH + 1):
        assert not guard.blocks(clean[:at]), at
        assert guard.blocks(clean[:at] + entries[at % len(entries)] + clean[at:]), at
    for at in EDGES:
        word = disguised(entries[at % len(entries)], at)
        assert guard.blocks(clean[:at] + word + clean[at:]), at
        assert guard.blocks(clean[:at] + word), at


@pytest.mark.parametrize("guard_name", ["WordFilter", "ProfanityFilter"])
@pytest.mark.parametrize("name", LISTS)
def test_spans_in_long_texts(backend, name, guard_name):
    entries = word_list(name)
    guard, oracle = twins(guard_name, entries)
    rng = random.Random(name)
    for width in WIDTHS:
        text = clean_text(name, width)
        for variant in range(1 if width == "ascii" else 12):
            at = rng.randrange(len(text))
            text = f"{text[:at]} {disguised(rng.choice(entries), variant)} {text[at:]}"
        assert_same_answers(guard, oracle, text)


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("name", ["few", "hundreds", "thousands", "cyrillic", "longest"])
def test_profanity_filter_at_every_offset(backend, name, width):
    entries = word_list(name)
    guard = ProfanityFilter(entries)
    filler = (WIDTHS[width] + "~ ~~ ~~~~~\n" * LENGTH)[:LENGTH]
    for at in range(LENGTH + 1):
        before, word, after = filler[:at], entries[at % len(entries)], filler[at:]
        assert guard.blocks(f"{before} {word} {after}"), at
        assert not guard.blocks(f"{before}~{word} {word}~{after}"), at
    for at in EDGES:
        assert guard.blocks(f"{filler[:at]} {disguised(entries[at % len(entries)], at)}"), at


@pytest.mark.parametrize("guard_name", ["WordFilter", "ProfanityFilter"])
@pytest.mark.parametrize("filler", ["x ", "\ufdfa ", "\u200b "], ids=ascii)
def test_expanding_characters_inside_and_before_a_match(backend, guard_name, filler):
    guard, _ = twins(guard_name, ["office"])
    for at in EDGES:
        before = (filler * LENGTH)[:at]
        assert guard.blocks(f"{before} oﬃce"), at
        assert guard.find(f"{before} oﬃce ")[-1] == ("office", at + 1, at + 5)
        assert not guard.blocks(f"{before} oﬄce "), at


@pytest.mark.parametrize("width", WIDTHS)
def test_tone_at_every_offset(backend, width):
    detect = ToneValidator.allow_all().detect
    filler = (WIDTHS[width] + "this is his chair " * LENGTH)[:LENGTH]
    long = " a b c d e "
    for at in range(LENGTH + 1):
        before, after = filler[:at], filler[at:].lstrip(string.ascii_lowercase)
        before = before.rstrip(string.ascii_lowercase).ljust(at)
        assert detect(f"{before} thank you {after}") is Tone.PROFESSIONAL, at
        assert detect(f"{before} h\xadi {after}") is Tone.FRIENDLY, at
        assert detect(f"{before} xhi hix {after}") is Tone.NEUTRAL, at
        assert detect(f"{long}{before}!a b c d.{long}{after}") is Tone.EXCITED, at
        assert detect(f"{long}{before}!a b c d e.{long}{after}") is Tone.NEUTRAL, at
