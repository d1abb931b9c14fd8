"""The core gives the reference's answers, whole and streamed, on text built to be confusing."""

import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keyword_lines import tags

from wordgate import KeywordFilter, ValidationError, reference

# Few letters, so that entries overlap and nearly match.
LETTERS = (
    "ails",
    "aeis",
    "bgoo",
    "sß1é",
    "аосйе",
    "ηνiвм",
    "机密a",
    "がキャカ",
    "사과관",
    "เกา่",
    "कमा़",
    "a#$!*-",
    "aeiost",
    "ia'(",
    "heck",
    "10ai",
    "ab_+",
)
STAND_INS = {
    **{"a": "A4@аáα*ꓮ", "i": "I1!|іı*", "l": "LI1|ł", "s": "S5$ѕſꓢ", "e": "3ёé€*", "o": "0оσ०"},
    **{"b": "68вь", "g": "69", "ß": ["ss", "ẞ"], "а": "a4", "о": "o0", "с": "cС", "е": "e3ё"},
    **{"й": ["и\u0306", "и"], "η": "hnΗ", "ν": "nv", "в": "b8", "м": "m", "が": ["か\u3099"]},
    **{"과": ["\u1100\u116a"], "カ": "ｶ", " ": ["  ", "-", "_", "\n", ". ", " **", "\u00a0"]},
}
GAPS = (*" .-_*/|,+!'(😀", "  ", ". ", " - ", "**", " * ", "…", "\n\n\n")
NOISE = (
    *"xaiuI15ж字ーकดꓮ。「\u200b\u0301\u0306\u0323\u093e\u11ab\u1161\ufdfaﬁ½™\uffff\ud800\0",
    *(
        *GAPS,
        " ",
        " ",
        " ",
        " a ",
        " x ",
        " an ordinary word ",
        "कीं",
        "\u200b\u093e\u200b\u200b",
        tags("x"),
        tags(" "),
    ),
)


def spelt(entry, rng):
    """`entry`, under a mixture of disguises that may go too far."""
    rate, gap = rng.choice([0, 0.1, 0.3, 0.3]), rng.choice(GAPS) if rng.random() < 0.3 else ""
    letters = []
    for letter in entry:
        if rng.random() < 2 * rate:
            letter = rng.choice(STAND_INS.get(letter, letter))
        letters += (
            rng.choice([[letter] * 3, [letter * 3], [letter * 2]])
            if rng.random() < rate
            else [letter]
        )
        if rng.random() < rate / 2:
            letters[-1] += rng.choice(NOISE)
    text = gap.join(letters)
    return tags(text) if text.isascii() and rng.random() < 0.05 else text


def confusing_case(rng):
    """Arguments for a guard, and some texts."""
    letters = "".join(rng.sample(LETTERS, rng.choice([1, 1, 2])))
    words = [
        rng.choice(letters[:2]) + "".join(rng.choices(letters, k=rng.randrange(4)))
        for _ in range(3)
    ]
    words += ["".join(rng.choices(letters, k=2)) + words[0], " ".join(rng.choices(words, k=2))]
    allow = [
        rng.choice(["", " "]).join(rng.choices(words, k=rng.randint(1, 2)))
        for _ in range(rng.randrange(3))
    ]
    texts = [
        "".join(
            spelt(rng.choice(words + allow), rng) if rng.random() < 0.4 else rng.choice(NOISE)
            for _ in range(rng.randint(1, 8))
        )
        for _ in range(8)
    ]
    arguments = {"words": rng.sample(words, rng.randint(1, 4)), "allow": allow}
    return arguments | {"disguises": rng.random() < 0.85}, texts


def check_whole(arguments, texts):
    guard, oracle = KeywordFilter(**arguments), reference.KeywordFilter(**arguments)
    for text in texts:
        expected = oracle.find(text)
        assert (guard.blocks(text), guard.find(text)) == (bool(expected), expected), (
            arguments,
            text,
        )


def check_streamed(arguments, texts, rng):
    guard, oracle = KeywordFilter(**arguments), reference.KeywordFilter(**arguments)
    for text in texts:
        starts = [found.start for found in oracle.occurrences(text)]
        stream, released, fed = guard.stream(), "", 0
        try:
            while fed < len(text):
                size = rng.choice([0, 1, 1, 1, 2, 5, 30])
                released += stream.feed(text[fed : fed + size])
                fed += size
                assert stream.blocks_if_closed() == guard.blocks(text[:fed]), (
                    arguments,
                    text[:fed],
                )
            released += stream.close()
        except ValidationError:
            assert starts, (arguments, text)
            assert len(released) <= min(starts), (arguments, text)
        else:
            assert (starts, released) == ([], text), (arguments, text)


@given(seed=st.integers(0, 1 << 64))
def test_whole_texts(backend, seed):
    rng = random.Random(seed)
    for _ in range(3):
        check_whole(*confusing_case(rng))


@given(seed=st.integers(0, 1 << 64))
def test_streams_in_any_chunks(seed):
    rng = random.Random(seed)
    for _ in range(3):
        check_streamed(*confusing_case(rng), rng)


@given(st.text(min_size=1, max_size=4), st.text(max_size=3), st.text(max_size=3), st.booleans())
def test_any_characters(tail, before, after, disguises):
    entry = "a" + tail
    arguments = {"words": [entry, tail + "a"], "disguises": disguises}
    texts = [before + entry + after, before + " ".join(entry) + after, entry.upper(), tail + "a"]
    check_whole(arguments, texts)
    check_streamed(arguments, texts, random.Random(0))


@pytest.mark.parametrize(
    "filler", ["ordinary words ", "обычные слова ", "普通的文字，", "fine 😀 "]
)
@pytest.mark.parametrize(
    "word", ["heck", "h3ck", "hhheck", "h e c k", "h. e. c. k", "h**eck", "he\u200bck", "机 密"]
)
def test_a_match_at_every_offset_near_a_block_edge(backend, filler, word):
    guard = KeywordFilter(["heck", "机密"])
    for edge in (16, 64, 2048, 4096):
        for start in range(edge - 14, edge + 6):
            text = f"{(filler * edge)[: start - 2]}; {word}"
            for tail in ("", f"; {filler * 8}"):
                assert [match[1:] for match in guard.find(text + tail)] == [(start, len(text))]
                assert guard.blocks(text + tail)


def check_characters(points):
    """Each character beside a word, inside one, between spaced letters, and as a letter."""
    words = ["ab", "ab cd", "abc", "да", *(f"a{letter}b" for letter in string.ascii_lowercase)]
    for disguises in (True, False):
        for first in range(0, len(points), 200):
            chars = list(map(chr, points[first : first + 200]))
            texts = [f"{c}ab; ab{c}; a{c}b; a{c}b{c}c; ab{c}cd; д{c}" for c in chars]
            check_whole({"words": words, "disguises": disguises}, texts)
            texts = [f"x{c} x{c}{c}{c} x{c.upper()}y x {c} y" for c in chars]
            words_with = [f"x{c}{end}" for c in chars for end in ("", "y")]
            check_whole({"words": words_with, "disguises": disguises}, texts)


def test_characters_of_every_kind():
    """A spread of code points; with HYPOTHESIS_PROFILE=thorough, nearly all but the ideographs."""
    points = [*range(0x3400), *range(0xA000, 0x20000), *range(0xE0000, 0xE0200), 0x10FFFF]
    if settings().max_examples <= 100:
        points = points[:256] + points[256::53]
    check_characters(points)
