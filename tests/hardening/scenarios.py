"""What test_resources.py runs in processes of their own: `python scenarios.py NAME ARGUMENT...`."""

import gc
import itertools
import os
import pickle
import resource
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

import wordgate

MIB = 1 << 20
WORDS = ["heck", "café", "секрет", "秘密", "😀"]
TEXTS = ["plain words " * 400, "plain ｈｅｃｋ and café " * 40, "😀 hey!", "это секрет ."]


def build(name, words):
    if name == "ToneValidator":
        return wordgate.ToneValidator([wordgate.Tone.NEUTRAL])
    if name in ("all_of", "any_of"):
        parts = wordgate.WordFilter(words), wordgate.ProfanityFilter(words)
        return getattr(wordgate, name)(*parts)
    return getattr(wordgate, name)(words)


def answers(guard, text):
    stream = guard.stream()
    try:
        streamed = stream.feed(text[:7]) + stream.feed(text[7:]) + stream.close()
    except wordgate.ValidationError as error:
        streamed = error.detail
    matches = (guard.find(text), guard.mask(text)) if hasattr(guard, "find") else None
    return guard.blocks(text), guard.validate(text).ok, streamed, matches


def use(name, words=WORDS, texts=TEXTS):
    guard = build(name, words)
    return [answers(guard, text) for text in texts], guard.blocks_many(texts).tolist()


def memory():
    """The bytes of address space, and those resident."""
    pages = Path("/proc/self/statm").read_text().split()
    return [int(count) * os.sysconf("SC_PAGE_SIZE") for count in pages[:2]]


@contextmanager
def memory_cap(headroom):
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (memory()[0] + headroom, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)


def rebuilds(name):
    def rebuild(times):
        for _ in range(times):
            guard = build(name, WORDS)
            answers(guard, TEXTS[2])
        use(name)
        pickle.loads(pickle.dumps(guard))
        gc.collect()
        return memory()[1], sys.getallocatedblocks()

    resident, objects = rebuild(1000)
    resident_after, objects_after = rebuild(10_000)
    assert resident_after - resident < 2 * MIB, f"grew by {resident_after - resident} bytes"
    assert objects_after - objects < 1000, f"grew by {objects_after - objects} objects"


def each_allocation_fails(name):
    """Fails the first allocation, then the second, until a hundred runs in a row get through."""
    import _testcapi

    guard, expected = build(name, WORDS), use(name)
    failures = untouched = 0
    for allocation in itertools.count():
        _testcapi.set_nomemory(allocation, allocation + 1)
        try:
            result = use(name)
        except MemoryError:
            failures, untouched = failures + 1, 0
            continue
        finally:
            _testcapi.remove_mem_hooks()
        assert result == expected, f"a wrong answer after allocation {allocation} failed"
        if (untouched := untouched + 1) == 100:
            break
    assert failures > 20
    assert [answers(guard, text) for text in TEXTS] == expected[0]


def memory_runs_out(name):
    """Builds a long list with more and more room. It is a MemoryError until it is right."""
    words = [f"{number * 2654435761:x}" for number in range(1, 50_000)]
    use(name)
    for headroom in range(0, 200 * MIB, MIB):
        with suppress(MemoryError), memory_cap(headroom):
            guard = build(name, words)
            break
    assert headroom > 0
    assert [guard.blocks(text) for text in (words[0], words[-1], "plain")] == [True, True, False]


def list_limits(name):
    use(name)
    endless_lists = {
        "1,000,000 entries": map(str, itertools.count()),
        "1,024 characters": itertools.repeat("a" * 1025),
        "32 Mi characters": (f"{number:1024}" for number in itertools.count()),
    }
    for limit, words in endless_lists.items():
        with memory_cap(128 * MIB), pytest.raises(wordgate.ConfigError, match=limit):
            build(name, words)


def stream_limit(name):
    """Invisible characters inside a possible match can never be released."""
    stream, chunk = build(name, WORDS).stream(), "\u200b" * MIB
    stream.feed("he")
    with memory_cap(192 * MIB), pytest.raises(ValueError, match="16 Mi characters"):
        for _ in range(17):
            stream.feed(chunk)


def long_text(name):
    """`blocks` has no limit, and needs no memory in proportion to the text."""
    guard, text = build(name, WORDS), "Plain wörds… " * 2 * MIB + " heck hey"
    with memory_cap(4 * MIB):
        assert guard.blocks(text)
    if name == "KeywordFilter":  # each `$` ends the entry again, while the phrase may yet excuse it
        guard, text = wordgate.KeywordFilter(["sass"], allow=["sass hat"]), "sa" + "$" * 2 * MIB
        with memory_cap(4 * MIB):
            assert guard.blocks(text)


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
