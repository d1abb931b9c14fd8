"""The compiled guards against the reference, on every backend, whole and streamed.

An input is three bytes of options, then entries and a text with 0xFF between them. Most bytes
stand for a piece that matters to some rule, so that a small mutation makes or breaks a match.
"""

import contextlib
import random
import sys
import warnings
from functools import lru_cache

import wordgate
from wordgate import reference
from wordgate._core.base import kernels

warnings.filterwarnings("ignore", module="fuzz")  # ProfanityFilter warns of phrases

SEPARATOR, ANY_CODE_POINT, FIRST_ENTRY, ENTRY_BYTES = b"\xff", 0xFE, 0xEE, 16
PIECES = [
    *map(chr, range(0x80)),
    *"\u200b\u00ad\u200d\ufe0f\U000e0061\U000e0062",  # invisible
    *"\u0301\u0302\u0323\u0306\u0336\u3099\u093f\u094d\u0e31",  # marks
    *"éÉêệÿßẞİıΣσςŉǅﬁ…‼´½™\ufdfa",  # composed, or folded in unusual ways
    *"ａＡ！𝐚ⓐасеойиЙ中文かがｶ한하\u1112\u1161\u11abकกา",  # wide, look-alike, other scripts
    *"\x85\xa0\u2028\u3000’—😀\ud800\udfff\U0010ffff",
    *("please", "thank you", "hey", "hi", "moreover", "badword", "a b c d e", ". "),
    *("z" * length for length in (7, 15, 31, 63, 255, 1021)),  # around vector and block edges
    *("zy " * 40, "я" * 61, "文" * 61),
]
assert len(PIECES) <= FIRST_ENTRY
LONGEST_ENTRY, LONGEST_TEXT = 40, 10_000  # the reference is slow
SEEDS = [
    bytes([kind, 0, 3]) + SEPARATOR.join([b"heck", b"a b", b"x\x8f", b"Oh, \xee! \xf7 \xf0."])
    for kind in range(16)
] + [random.Random(seed).randbytes(100) for seed in range(64)]


def decode(data, entries=()):
    pieces, values = [], iter(data)
    for value in values:
        if value == ANY_CODE_POINT:
            point = sum(next(values, 0) << shift for shift in (0, 8, 16))
            pieces.append(chr(point % (sys.maxunicode + 1)))
        elif value >= FIRST_ENTRY and entries:
            index = value - FIRST_ENTRY
            entry = entries[index % 8 % len(entries)]
            pieces.append(entry if index < ENTRY_BYTES // 2 else entry.upper())
        else:
            pieces.append(PIECES[value % len(PIECES)])
    return "".join(pieces)


def build(module, options, entries):
    first, second = bool(options & 4), bool(options & 8)
    match options % 4:
        case 0:
            return module.WordFilter(entries, case_sensitive=first, normalize=not second)
        case 1:
            return module.ProfanityFilter(entries, case_sensitive=first)
        case 2:
            allow = entries[-1:] if second else []
            words = entries[: len(entries) - len(allow)]
            return module.KeywordFilter(words, allow=allow, disguises=not first)
    return module.ToneValidator([list(wordgate.Tone)[options // 4 % len(wordgate.Tone)]])


def filler(choice):
    """Entries that lengthen the list, because its length decides which prefilter runs."""
    return [f"q{number * 7919:x}j" for number in range((0, 0, 0, 0, 0, 20, 70, 300)[choice % 8])]


def check_stream(guard, text, step, blocked, first_match):
    stream, released = guard.stream(), []
    with contextlib.suppress(wordgate.ValidationError):
        for start in range(0, len(text), step):
            released.append(stream.feed(text[start : start + step]))
        released.append(stream.close())
        assert not blocked, "the stream passed a blocked text"
        assert "".join(released) == text
        return
    assert blocked, "the stream blocked a clean text"
    assert text[:first_match].startswith("".join(released)), "the stream released part of a match"


def check_mask_stream(guard, text, step):
    stream = guard.mask_stream()
    pieces = [stream.feed(text[start : start + step]) for start in range(0, len(text), step)]
    assert "".join(pieces) + stream.close() == guard.mask(text)


@lru_cache(maxsize=64)  # most mutations change only the text
def guard_and_oracle(options, choice, entries):
    backends = kernels.available()
    kernels.select(backends[choice // 8 % len(backends)])
    entries = [*filler(choice), *entries]
    return build(wordgate, options, entries), build(reference, options, entries)


def compare(guard, oracle, text, step):
    if isinstance(guard, wordgate.WordGuard):
        matches = oracle.find(text)
        assert guard.find(text) == matches
        assert guard.mask(text) == oracle.mask(text)
        check_mask_stream(guard, text, step)
        blocked, first_match = bool(matches), matches[0][1] if matches else len(text)
    else:
        assert guard.detect(text).value == oracle.detect(text)
        blocked, first_match = oracle.blocks(text), len(text)
    assert guard.blocks(text) == blocked
    assert list(guard.blocks_many([text, None, text])) == [blocked, False, blocked]
    check_stream(guard, text, step, blocked, first_match)


def check(data):
    options, choice, step = data[:3].ljust(3, b"\0")
    *words, body = data[3:].split(SEPARATOR)
    entries = tuple(decode(word)[:LONGEST_ENTRY] for word in words)
    text = decode(body, entries)[:LONGEST_TEXT]
    with contextlib.suppress(wordgate.ConfigError):
        guard, oracle = guard_and_oracle(options, choice, entries)
        try:
            compare(guard, oracle, text, 1 + step + len(text) // 500)
        except AssertionError as fault:
            raise AssertionError(f"{guard!r} {options=} {entries=!a} {text=!a}") from fault
