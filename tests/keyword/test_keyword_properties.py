"""The core gives the reference's answers, whole and streamed, on text built to be confusing."""

import random
import string
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from keyword_cases import confusing_case

from wordgate import KeywordFilter, ValidationError, WordGuard, reference
from wordgate._core.keyword.lexicon import Lexicon
from wordgate._core.keyword.matcher import KeywordMatcher
from wordgate.guards.keyword import _characters
from wordgate.guards.wildcards import parse


def check_whole(arguments, texts):
    guard, oracle = KeywordFilter(**arguments), reference.KeywordFilter(**arguments)
    for text in texts:
        expected = oracle.find(text)
        assert (guard.blocks(text), guard.find(text)) == (bool(expected), expected), (
            arguments,
            text,
        )
        assert guard.mask(text) == (oracle.mask(text) if expected else text), (arguments, text)


def without_prefilter(guard, arguments):
    words, allow = (tuple(arguments.get(name, ())) for name in ("words", "allow"))
    lexicon = Lexicon(_characters(), words, allow, guard.disguises, parse)
    return WordGuard(KeywordMatcher(lexicon, prefilters=False), {}, entries=lexicon.entries)


def check_prefilter(arguments, texts, rng):
    """Long texts reach the lanes, and long chunks the prefilter in a stream."""
    guard = KeywordFilter(**arguments)
    plain = without_prefilter(guard, arguments)
    padded = [f"{'; so' * rng.randrange(40)}{text}{' on;' * rng.randrange(20)}" for text in texts]
    # The first pass fills the prefilter's table, and the second relies on it.
    for text in 2 * [*texts, *padded, "".join(padded), " ".join(texts * rng.choice([1, 1, 30]))]:
        assert guard.blocks(text) == plain.blocks(text), (arguments, text)
        assert guard.find(text) == plain.find(text), (arguments, text)
        stream, size = guard.mask_stream(), rng.choice([1, 7, 30, 100, 5000])
        masked = [stream.feed(text[start : start + size]) for start in range(0, len(text), size)]
        assert "".join(masked) + stream.close() == plain.mask(text), (arguments, text, size)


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
def test_whole_texts(seed):
    rng = random.Random(seed)
    for _ in range(3):
        check_whole(*confusing_case(rng))


@given(seed=st.integers(0, 1 << 64))
def test_the_prefilter_changes_no_answer(backend, seed):
    rng = random.Random(seed)
    check_prefilter(*confusing_case(rng), rng)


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
        for first in range(0, len(points), 25):
            chars = list(map(chr, points[first : first + 25]))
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


@given(seed=st.integers(0, 1 << 64))
def test_a_mask_joins_no_words_into_a_new_match(seed):
    rng = random.Random(seed)
    guard = KeywordFilter(["heck", "darn*", "shut up", "sad", "机密", "傻瓜"])
    latin = ["shut", "up", "heck", "darned", "s", "a", "d", "h", "k"], "  _-.,\n"
    chinese = ["文机傻瓜密文", "文傻瓜文", "机", "密"], ["", "", " ", ".", "，"]
    for pieces, gaps in 10 * [latin, chinese]:
        text = "".join(piece + rng.choice(gaps) for piece in rng.choices(pieces, k=8))
        masked = guard.mask(text)
        # Only a match that runs through some stars is of the mask's making.
        assert not [m for m in guard.find(masked) if "*" in masked[m.start : m.end]], text


def test_threads_share_the_work_of_filling_the_prefilter():
    rng = random.Random(0)
    for _ in range(5):
        arguments, texts = confusing_case(rng)
        texts = ["; ".join(rng.choices(texts, k=40)) for _ in range(64)]
        guard = KeywordFilter(**arguments)
        plain = without_prefilter(guard, arguments)
        long_texts = [text + " " * 40_000 for text in texts]  # these release the GIL
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(guard.find, long_texts)) == list(map(plain.find, texts))


@pytest.mark.parametrize("entry", ["heck\x1f", "\x1check", "heck*\x1f", "a*\x1f"])
def test_a_separator_at_the_edge_of_an_entry_is_read_as_the_reference_reads_it(entry):
    check_whole({"words": [entry]}, ["heck", "heck\x1f", "\x1check", "hecks", "a*", "a*\x1f"])
