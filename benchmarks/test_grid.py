"""`WordFilter.blocks` on text with no match, beside every peer."""

from functools import lru_cache

import pytest

import wordgate
from wordgate import reference
from wordgate._core.base import kernels

from .corpus import MACHINE_KINDS, group_of, plant
from .figures import GRID, GRID_AVX2, MACHINE_GRID, MACHINE_GRID_AVX2
from .peers import peers_for
from .timing import WORDGATE, check

AVX2 = "wordgate on AVX2"
LENGTHS = (100, 2000, 100_000)
SIZES = (5, 50, "real", 10_000, 100_000)
# Kinds that share their lists are neighbours, so that each list is built once.
GRID_KINDS = tuple(dict.fromkeys(map(group_of, ("ascii", "russian", "chinese", *MACHINE_KINDS))))
OTHER_KINDS = (("korean",), ("hindi",), ("french",), ("code",))
FEATURED = {
    ("ascii", "real", 2000): "`WordFilter.blocks` on chat",
    ("ascii", 100_000, 2000): "`WordFilter.blocks` on chat, with 100,000 entries",
    ("json", "real", 2000): "`WordFilter.blocks` on as much JSON",
}


def cells(groups, sizes, lengths):
    return [
        pytest.param(
            kind,
            size,
            length,
            id=f"{kind}-{size}w-{length}c",
            marks=[pytest.mark.slow] * (size in (10_000, 100_000) or length == 100_000),
        )
        for kinds in groups
        for size in sizes
        for kind in kinds
        for length in lengths
    ]


@lru_cache(maxsize=1)
def built(entries):
    ours = {WORDGATE: wordgate.WordFilter(entries).blocks}
    if "avx2" in kernels.available():
        default = wordgate.backend()
        kernels.select("avx2")
        ours[AVX2] = wordgate.WordFilter(entries).blocks
        kernels.select(default)
    return ours, peers_for(entries), reference.WordFilter(entries).blocks


@pytest.fixture
def cell(corpus, race, kind, size, length):
    """The case's name, our times, and the peers' times."""
    entries, texts = corpus.entries(kind, size), corpus.texts(kind, length)
    ours, peers, oracle = built(entries)
    contestants = ours | peers
    assert not any(check(contestants, oracle, texts))
    assert all(check(contestants, oracle, plant(texts[: len(texts) // 5], entries, length)))
    times = race(contestants, texts, droppable=list(peers))
    case = (kind, f"{len(entries):,} entries", f"{length:,} characters")
    return case, times, {name: times[name] for name in peers}


@pytest.mark.parametrize(("kind", "size", "length"), cells(GRID_KINDS, SIZES, LENGTHS))
def test_blocks(cell, record, kind, size, length):
    case, times, peers = cell
    best, avx2 = (MACHINE_GRID, MACHINE_GRID_AVX2) if kind in MACHINE_KINDS else (GRID, GRID_AVX2)
    featured = FEATURED.get((kind, size, length))
    record(best, case, times[WORDGATE], "ns", peers, goal=2, featured=featured)
    if AVX2 in times:
        record(avx2, case, times[AVX2], "ns", peers, goal=2)


@pytest.mark.parametrize(("kind", "size", "length"), cells(OTHER_KINDS, SIZES[1:4], [2000]))
def test_other_texts(cell, record):
    case, times, peers = cell
    record("WordFilter.blocks on other texts", case, times[WORDGATE], "ns", peers, goal=2)
