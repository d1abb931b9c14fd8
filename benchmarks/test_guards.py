"""`blocks` of the guards that no peer implements, beside plain Python and a bare search."""

import itertools

import pytest

import wordgate
from wordgate import Tone, reference

from . import plain
from .corpus import MACHINE_KINDS, plant
from .peers import lowered_finder
from .timing import WORDGATE, check

PLAIN, BARE_SEARCH = "plain Python", "ahocorasick_rs"
FEATURED = ("ascii", 2000, PLAIN)
KINDS = ("ascii", "curly", "emoji", "russian", "chinese")
texts_of_each_kind = pytest.mark.parametrize(
    ("kind", "length"),
    [
        *(pytest.param(kind, 2000, id=f"{kind}-2000c") for kind in (*KINDS, "french", "code")),
        *(pytest.param(kind, 2000, id=f"{kind}-2000c") for kind in MACHINE_KINDS),
        *(pytest.param(k, 100_000, id=f"{k}-100000c", marks=pytest.mark.slow) for k in KINDS[::3]),
    ],
)


@pytest.fixture
def against_plain_python(race, record, kind, length):
    def run(table, ours, in_python, keywords, texts):
        contestants = {WORDGATE: ours, PLAIN: in_python, BARE_SEARCH: lowered_finder(keywords)}
        times, case = race(contestants, texts), (kind, f"{length:,} characters")
        for rival, goal in ((PLAIN, 20), (BARE_SEARCH, 4)):
            featured = f"`{table}` on chat" if (kind, length, rival) == FEATURED else None
            rivals = {rival: times[rival]}
            record(table, case, times[WORDGATE], "ns", rivals, goal=goal, featured=featured)

    return run


def passing(texts, blocks):
    """A match ends a scan early, so the few texts that have one are not timed."""
    kept = [text for text in texts if not blocks(text)]
    assert len(kept) > len(texts) // 2
    return kept


@texts_of_each_kind
def test_profanity(corpus, against_plain_python, kind, length):
    entries = tuple(entry for entry in corpus.entries(kind, "real") if " " not in entry)
    # The built-in entries are ordinary words, and occur in the corpus.
    texts = [text.replace("inappropriate", "inapplicable.") for text in corpus.texts(kind, length)]
    ours, in_python = wordgate.ProfanityFilter(entries).blocks, plain.profanity_rule(entries)
    contestants = {WORDGATE: ours, PLAIN: in_python}
    sample = texts[: len(texts) // 5]
    oracle = reference.ProfanityFilter(entries).blocks
    assert any(check(contestants, oracle, sample + plant(sample, entries, length)))
    against_plain_python("ProfanityFilter.blocks", ours, in_python, entries, passing(texts, ours))


@texts_of_each_kind
def test_tone(corpus, against_plain_python, kind, length):
    guard = wordgate.ToneValidator([Tone.PROFESSIONAL])
    oracle = reference.ToneValidator([Tone.PROFESSIONAL])
    texts = corpus.texts(kind, length)
    # An exclamation mark settles most long texts at once. Without one, all must be read.
    calm = [text.replace("!", ".").replace("！", "。") for text in texts]
    sample = texts[: len(texts) // 10] + calm[: len(texts) // 10]
    detectors = {WORDGATE: lambda text: guard.detect(text).value, PLAIN: plain.detect_tone}
    check(detectors, oracle.detect, sample)
    check({WORDGATE: guard.blocks}, oracle.blocks, sample)
    keywords = itertools.chain(*plain.TONE_KEYWORDS.values())
    against_plain_python("ToneValidator.blocks", guard.blocks, plain.detect_tone, keywords, calm)
