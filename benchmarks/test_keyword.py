"""KeywordFilter: `blocks` on prose and machine text, its built-in lists, and its slowest texts."""

import pytest

from wordgate import KeywordFilter, reference
from wordgate.lists.builtin import CATEGORIES, known_languages

from .corpus import MACHINE_KINDS, dictionary, plant
from .peers import lowered_finder, pypi_hyperscan
from .slow_texts import repeated, slowest_unit
from .test_processes import BUILDING, build_costs
from .timing import WORDGATE, check

PROSE = ("ascii", "curly", "emoji", "french", "russian", "chinese", "hindi", "korean")
LANGUAGES = {"french": "fr", "russian": "ru", "chinese": "zh", "hindi": "hi"}
ON_CHAT = "its own time on English chat"
SLOW_LENGTH = 20_000


def guard_for(corpus, name, kind="ascii"):
    if name == "built-in":
        return KeywordFilter.builtin(LANGUAGES.get(kind, "en"))
    if name == "all built-in":
        return KeywordFilter.builtin(*known_languages())
    kinds = ("ascii", "french", "russian", "chinese") if name == "merged" else (kind,)
    return KeywordFilter([entry for each in kinds for entry in corpus.entries(each, "real")])


def clean_texts(corpus, guard, kind, length=2000):
    """A match ends a scan early, so matches are blanked out. The answers are checked first."""
    texts = [guard.mask(text, ",") for text in corpus.texts(kind, length)]
    oracle = reference.KeywordFilter(guard.entries, allow=guard.allow)
    sample = [text[:200] for text in texts[:2]]
    assert any(
        check({WORDGATE: guard.blocks}, oracle.blocks, sample + plant(sample, guard.entries, 99))
    )
    return [text for text in texts if not guard.blocks(text)]


@pytest.mark.parametrize("name", ["a moderation list", "built-in"], ids=["listed", "builtin"])
@pytest.mark.parametrize(
    ("kind", "length"),
    [
        *((kind, 2000) for kind in PROSE),
        ("ascii", 100),
        *(pytest.param(kind, 100_000, marks=pytest.mark.slow) for kind in ("ascii", "russian")),
    ],
)
def test_keyword_on_prose(corpus, race, record, name, kind, length):
    guard = guard_for(corpus, name, kind)
    entries = corpus.entries(kind, "real")
    # Hyperscan looks for plain literals, and sees no disguise.
    hyperscan = pypi_hyperscan([e.lower().encode() for e in entries], kind in ("french", "russian"))
    contestants = {WORDGATE: guard.blocks, "Hyperscan": hyperscan}
    contestants["ahocorasick_rs"] = lowered_finder(entries)
    times = race(contestants, clean_texts(corpus, guard, kind, length))
    case, is_featured = (name, kind, f"{length:,} characters"), (kind, length) == ("ascii", 2000)
    label = f"`KeywordFilter.blocks` on chat, with {name.replace('built-in', 'the built-in list')}"
    for rival, goal in (("Hyperscan", 1), ("ahocorasick_rs", 2)):
        featured = label if is_featured and goal == 1 else None
        table, rivals = f"KeywordFilter.blocks on prose, beside {rival}", {rival: times[rival]}
        record(table, case, times[WORDGATE], "ns", rivals, goal=goal, featured=featured)


@pytest.mark.parametrize("name", ["a moderation list", "built-in", "merged", "all built-in"])
@pytest.mark.parametrize("kind", ["ascii", "code", *MACHINE_KINDS])
def test_keyword_on_machine_text(corpus, race, record, name, kind):
    guard = guard_for(corpus, name)
    english = guard_for(corpus, "built-in" if "built-in" in name else "a moderation list")
    texts, chat = clean_texts(corpus, guard, kind), corpus.texts("ascii", 2000)
    chat = [text for text in chat if not english.blocks(text)][: len(texts)]
    pairs = list(zip(texts, chat, strict=False))
    contestants = {
        WORDGATE: lambda pair: guard.blocks(pair[0]),
        ON_CHAT: lambda pair: english.blocks(pair[1]),
    }
    times = race(contestants, pairs)
    table = "KeywordFilter.blocks on machine text, and with merged lists"
    record(table, (name, kind), times.pop(WORDGATE), "ns", times, goal=1 / 2)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["a moderation list", "built-in", "illegal", "10,000 words", "10,000 stems"]
)
@pytest.mark.parametrize("call", ["blocks", "find"])
def test_keyword_on_its_slowest_text(corpus, race, record, name, call):
    guard = {
        "illegal": lambda: KeywordFilter(["illegal"]),
        "10,000 words": lambda: KeywordFilter(dictionary("en")[:10_000]),
        "10,000 stems": lambda: KeywordFilter([f"{word}*" for word in dictionary("en")[:10_000]]),
        "built-in": lambda: KeywordFilter.builtin("en", categories=CATEGORIES),
    }.get(name, lambda: guard_for(corpus, name))()
    unit = slowest_unit(getattr(guard, call), guard.entries, steps=400)
    oracle = reference.KeywordFilter(guard.entries, allow=guard.allow)
    check({WORDGATE: guard.find}, oracle.find, [repeated(unit, 30)])
    times = race({WORDGATE: getattr(guard, call)}, [repeated(unit, SLOW_LENGTH)], per=SLOW_LENGTH)
    table = "KeywordFilter on the slowest text that a search finds, for each character"
    record(table, (name, call), times[WORDGATE], "ns", limit=250)


@pytest.mark.slow
@pytest.mark.parametrize("language", ["en", "ru", "zh"])
def test_build_a_built_in_list(record, language):
    costs = build_costs(["builtin"], language, rounds=5)["builtin"]
    record(BUILDING, (f"built-in {language}", "time"), costs["ms"], "ms", limit=50)
    record(BUILDING, (f"built-in {language}", "memory peak"), costs["peak"], "MB", limit=16)
