"""The calls other than `blocks`: validate, find, mask, batches, streams and combinations."""

from functools import partial

import pandas
import polars
import pyarrow
import pytest

import wordgate
from wordgate import reference

from .corpus import plant
from .peers import lowered_finder
from .timing import WORDGATE, check

WORD_GUARDS = ("WordFilter", "ProfanityFilter", "KeywordFilter")
GUARDS = (*WORD_GUARDS, "ToneValidator")
CHUNK = 4
SAMPLE = 4  # The long texts that are checked are few, since KeywordFilter's reference is slow.


def build(module, name, entries):
    if name == "ToneValidator":
        return module.ToneValidator([wordgate.Tone.NEUTRAL, wordgate.Tone.PROFESSIONAL])
    if name == "ProfanityFilter":
        entries = [entry for entry in entries if " " not in entry]
    return getattr(module, name)(entries)


@pytest.fixture
def kind():
    return "ascii"


@pytest.fixture
def entries(corpus, kind):
    return corpus.entries(kind, "real")


@pytest.fixture
def guard(name, entries):
    return build(wordgate, name, entries)


@pytest.fixture
def oracle(name, entries):
    return build(reference, name, entries)


@pytest.fixture
def mixed(corpus, entries, kind):
    """Short texts, half of them with a match."""
    texts = corpus.texts(kind, 100)[:25]
    return texts + plant(texts, entries, 100)


@pytest.mark.parametrize("name", GUARDS)
def test_validate(corpus, race, record, name, guard, oracle, mixed):
    check({WORDGATE: lambda text: not guard.validate(text).ok}, oracle.blocks, mixed)
    times = race({WORDGATE: guard.validate, "blocks": guard.blocks}, corpus.texts("ascii", 2000))
    record("validate, 2,000 characters", (name,), times.pop(WORDGATE), "ns", times)


def masker(find):
    def mask(text):
        pieces, done = [], 0
        for _, start, end in find(text):
            pieces += text[done:start], "*" * (end - start)
            done = end
        return "".join(pieces) + text[done:]

    return mask


@pytest.mark.parametrize("kind", ["ascii", "curly", "russian", "chinese"])
@pytest.mark.parametrize("name", WORD_GUARDS)
@pytest.mark.parametrize("call", ["find", "mask"])
def test_matches(corpus, race, record, call, name, kind, entries, guard, oracle):
    texts = plant(corpus.texts(kind, 2000), guard.entries, 200)
    ours, find = getattr(guard, call), lowered_finder(entries)
    check({WORDGATE: ours}, getattr(oracle, call), texts[:SAMPLE])
    assert all(map(guard.blocks, texts))
    times = race(
        {WORDGATE: ours, "ahocorasick_rs": masker(find) if call == "mask" else find}, texts
    )
    table = "find and mask, 2,000 characters with a match every 200"
    record(table, (f"{name}.{call}", kind), times.pop(WORDGATE), "ns", times, goal=2)


@pytest.mark.parametrize("name", GUARDS)
def test_blocks_many(corpus, race, record, name, guard, oracle, mixed):
    blocks = guard.blocks
    contestants = {
        WORDGATE: guard.blocks_many,
        "two threads": partial(guard.blocks_many, threads=2),
        "blocks in a loop": lambda texts: [blocks(text) for text in texts],
    }
    expected = [oracle.blocks(text) for text in mixed]
    for many in contestants.values():
        assert list(many(mixed * 400)) == expected * 400
    batch = corpus.texts("ascii", 100) * 100
    times = race(contestants, [batch], per=len(batch))
    one, two, loop = (times[contestant] for contestant in contestants)
    table = f"blocks_many, for each of {len(batch):,} texts of 100 characters"
    record(table, (name, "one thread"), one, "ns", {"blocks in a loop": loop}, goal=1)
    record(table, (name, "two threads"), two, "ns", {"one thread": one}, goal=1.7)


COLUMNS = {
    "Arrow": pyarrow.array,
    "pandas": partial(pandas.Series, dtype="string[pyarrow]"),
    "Polars": polars.Series,
}


@pytest.mark.parametrize("length", [100, 2000])
@pytest.mark.parametrize("name", GUARDS)
def test_columns(corpus, race, record, name, length, guard, oracle, mixed):
    expected = [oracle.blocks(text) for text in mixed]
    # Each text is a str of its own, as in real data: a repeated one would stay in the cache.
    texts = [text.encode().decode() for text in corpus.texts("ascii", length) * 20]
    contestants = {WORDGATE: lambda _: guard.blocks_many(texts)}
    for library, column_of in COLUMNS.items():
        assert list(guard.blocks_many(column_of(mixed))) == expected
        column = column_of(texts)
        contestants[library] = lambda _, column=column: guard.blocks_many(column)
    times = race(contestants, [None], per=len(texts))
    for library in COLUMNS:
        case = (name, library, f"{length:,} characters")
        rivals = {"on a list": times[WORDGATE]}
        record(
            "blocks_many on a column, for each text", case, times[library], "ns", rivals, goal=0.8
        )


def chunks_of(text):
    return [text[start : start + CHUNK] for start in range(0, len(text), CHUNK)]


def streamed(guard, text):
    """What a stream releases, or None if it raises."""
    stream = guard.stream()
    try:
        return "".join(map(stream.feed, chunks_of(text))) + stream.close()
    except wordgate.ValidationError:
        return None


def feed_all(feed, chunks):
    for chunk in chunks:
        feed(chunk)


def do_nothing(_chunk):
    pass


@pytest.mark.parametrize("kind", ["ascii", "russian"])
@pytest.mark.parametrize("name", GUARDS)
def test_stream(corpus, race, record, name, kind, guard, oracle, mixed):
    check({WORDGATE: partial(streamed, guard)}, lambda t: None if oracle.blocks(t) else t, mixed)
    texts = corpus.texts(kind, 2000)[:100]
    replies = [chunks_of(t) for t in texts if name == "ToneValidator" or not guard.blocks(t)]
    contestants = {
        WORDGATE: lambda chunks: feed_all(guard.stream().feed, chunks),
        "empty function": lambda chunks: feed_all(do_nothing, chunks),
    }
    times = race(contestants, replies, per=len(replies[0]))
    table = f"Stream.feed, chunks of {CHUNK} characters"
    record(table, (name, kind), times.pop(WORDGATE), "ns", times, goal=1 / 6)


@pytest.mark.parametrize("kind", ["ascii", "russian"])
@pytest.mark.parametrize("name", WORD_GUARDS)
def test_mask_stream(corpus, race, record, name, kind, guard, oracle, mixed):
    def masked(text):
        stream = guard.mask_stream()
        return "".join(map(stream.feed, chunks_of(text))) + stream.close()

    check({WORDGATE: masked}, oracle.mask, mixed)
    replies = [chunks_of(text) for text in corpus.texts(kind, 2000)[:100] if not guard.blocks(text)]
    contestants = {
        WORDGATE: lambda chunks: feed_all(guard.mask_stream().feed, chunks),
        "stream": lambda chunks: feed_all(guard.stream().feed, chunks),
    }
    times = race(contestants, replies, per=len(replies[0]))
    table = f"mask_stream's feed, chunks of {CHUNK} characters of clean text"
    record(table, (name, kind), times.pop(WORDGATE), "ns", times, goal=1 / 1.25)


@pytest.mark.parametrize(("combine", "verdict"), [("all_of", any), ("any_of", all)])
def test_combination(corpus, race, record, entries, mixed, combine, verdict):
    def in_turn(module):
        calls = [build(module, name, entries).blocks for name in WORD_GUARDS]
        return lambda text: verdict(blocks(text) for blocks in calls)

    combined = getattr(wordgate, combine)(*(build(wordgate, name, entries) for name in WORD_GUARDS))
    contestants = {WORDGATE: combined.blocks, "each guard in turn": in_turn(wordgate)}
    check(contestants, in_turn(reference), mixed)
    times = race(contestants, corpus.texts("ascii", 2000))
    table = "Combinations of the three word guards, 2,000 characters"
    record(table, (combine,), times.pop(WORDGATE), "ns", times)
