"""Every prefilter on every backend, and none at all, gives the reference's answers."""

import random
from functools import cache
from types import SimpleNamespace

import pytest
from guard_cases import WORD_OPTIONS, assert_same_answers, lists_and_texts, text_of
from hypothesis import given
from hypothesis import strategies as st

import wordgate
from wordgate import reference
from wordgate._core.base import kernels
from wordgate._core.scan import choice
from wordgate.guards import tone

# A scanner needs a prefilter for codes and one for units. The two never meet, so any pairing does.
CHOICES = [
    ("lanes", "bloom"),
    (),
    ("letters", "syllables"),
    ("pairs", "grams"),
    ("skip", "lanes", "bloom"),
]
CONFIGURATIONS = [
    (backend, names)
    for backend in kernels.available()
    for names in CHOICES
    if backend != "portable" or names in CHOICES[:2]
]
each_configuration = pytest.mark.parametrize(
    "configuration", CONFIGURATIONS, ids=lambda pair: "-".join([pair[0], *(pair[1] or ["none"])])
)

CASES = [
    (["heck"], "heck"),
    (["heck"], "HeCk hec eck"),
    (["he", "heck", "ck"], "heck"),
    (["x"], "x"),
    (["aaab"], "aaaaaab"),
    (["abcde", "bc"], "abcdx"),
    (["a1", "1a", "!?"], "a1 1a !? q1 aQ"),
    (["abcdefghijklmnopqrstuvwxyz"], "abcdefghijklmnopqrstuvwxy abcdefghijklmnopqrstuvwxyz"),
    (["123456789012345x"], "123456789012345x"),
    (["1234567890123456x"], "1234567890123456x"),
    (["1234", "heck"], "1234"),
    (["x" + "1" * 200], "x" + "1" * 200),
    (["az", "@[", "`{"], "@[ `{ AZ"),
    (["oh heck"], "oh heck"),
    (["heck"], "he\u200bck ｈｅｃｋ 𝐡𝐞𝐜𝐤"),
    (["office"], "oﬃce"),
    (["café"], "CAFÉ cafe\u0301"),
    (["блин"], "БЛИН бли"),
    (["机密", "密"], "机密 机 密"),
    (["机密文件夹"], "机密文件 机密文件夹"),
    (["a机", "机b"], "A机 机B"),
    (["ガス"], "ｶﾞｽ ガス"),
    (["한글"], "한글 하\u11ab\u1100\u1173\u11af"),
    (["😀😀", "𠀀𠀁"], "😀😀 𠀀𠀁"),
    (["a\x00b"], "a\x00b"),
]
# Around the ends of a vector, of a lane's slice and of a block.
PADDINGS = [*range(70), 127, 128, 129, 290, 293, 296, *range(4030, 4100, 3)]


def build(configuration, name, *arguments, **options):
    """The guard, and its scanners."""
    before = kernels.backend()
    kernels.select(configuration[0])
    tone._shared_rules.cache_clear()  # or validators would share the first one's scanners
    try:
        with choice.Only(configuration[1]) as scanners:
            return getattr(wordgate, name)(*arguments, **options), scanners
    finally:
        kernels.select(before)
        tone._shared_rules.cache_clear()


def random_words(count, letters="abcdefghijklmnopqrstuvwxyz"):
    rng = random.Random(count)
    return ["".join(rng.choices(letters, k=rng.randint(5, 9))) for _ in range(count)]


@each_configuration
@pytest.mark.parametrize("count", [0, 5000])
def test_the_chosen_prefilters_run(configuration, count):
    entries = ["heck", "机密", *random_words(count), *random_words(count, "甲乙丙丁戊己庚辛")]
    guard, [scanner] = build(configuration, "WordFilter", entries)
    text = "." * 100 + "heck" + "。" * 100 + "机密" + "." * 100
    ran, candidates = scanner.trace(text)
    assert ran == ({*configuration[1], "bloom"} - {"skip"} if configuration[1] else set())
    assert {100, 204} <= set(candidates)
    assert guard.find(text) == [("heck", 100, 104), ("机密", 204, 206)]
    if not ran:
        assert candidates == list(range(len(text)))
    elif not count:
        assert len(candidates) < 10


def test_left_to_choose_a_scanner_suits_its_list_and_text(backend):
    def ran(entries, text):
        with choice.Only(choice.available()) as scanners:
            wordgate.WordFilter(entries)
        return scanners[0].trace(text)[0]

    has_teddy = backend != "portable"
    assert ran(["heck"], "calm " * 100) == ({"letters"} if has_teddy else {"lanes"})
    assert ran(["heck"], "heck " * 100) == ({"letters", "lanes"} if has_teddy else {"lanes"})
    assert ran(random_words(20_000), "calm " * 100) == {"lanes"}
    assert ran(["机密"], "calm " * 100) == ran(["heck"], "hi") == set()


@pytest.mark.parametrize("name", ["WordFilter", "ProfanityFilter"])
def test_text_with_no_letters_is_skipped_if_every_match_needs_one(backend, name):
    if backend == "portable":
        pytest.skip("skipping needs vectors")
    configuration, table = (backend, ("skip", "lanes", "bloom")), "| 12.5 | @[`{ |\n" * 1000
    guard, [scanner] = build(configuration, name, ["heck", "2z"])
    assert scanner.trace(table) == ({"skip"}, [])
    assert guard.find(f"{table}2Z {table}") == [("2z", len(table), len(table) + 2)]
    stream = guard.stream()
    assert stream.feed(f"{table}2") == table
    with pytest.raises(wordgate.ValidationError):
        stream.feed("z ")

    guard, [scanner] = build(configuration, name, ["heck", "12.5"])
    assert scanner.trace(table)[0] == {"lanes"}
    assert guard.blocks(table)


def test_text_with_no_token_of_the_lists_characters_is_skipped(backend):
    if backend == "portable":
        pytest.skip("skipping needs vectors")
    entries = ["heck", "h-3", "heck" * 40]
    guard, [scanner] = build((backend, ("skip", "lanes", "bloom")), "ProfanityFilter", entries)
    oracle, records = reference.ProfanityFilter(entries), '{"heck": "heck",\n "h": heck} ' * 20
    assert scanner.trace(records) == ({"skip"}, [])
    for length in range(400, 530):
        for entry in entries:
            before = f"{records[:length]}\t"
            for text in (before + entry, f"{before}{entry.upper()}\n{records}"):
                assert guard.find(text) == oracle.find(text) != []
            for cut in (0, 1, len(entry)):
                stream = guard.stream()
                with pytest.raises(wordgate.ValidationError):
                    stream.feed(before + entry[:cut]) + stream.feed(f"{entry[cut:]} ")


@each_configuration
def test_an_emoji_on_the_list_does_not_pass_for_the_word_a(configuration):
    _, [scanner] = build(configuration, "ProfanityFilter", ["🦑"])
    candidates = scanner.trace("not a word, " * 20 + "." * 20)[1]
    assert (len("not") in candidates) == (not configuration[1])


def test_a_long_list_is_found_at_every_place_in_its_extra_lanes(backend):
    entries = ["heck", "x" * 16, *random_words(5000)]
    guard, _ = build((backend, ("lanes", "bloom")), "WordFilter", entries)
    for length in (*range(250, 275), 4200):
        for entry in entries[:2]:
            for start in range(length - len(entry) + 1):
                text = ("." * start + entry).ljust(length, ".")
                assert guard.find(text) == [(entry, start, start + len(entry))]


@each_configuration
def test_a_text_that_is_all_matches(configuration):
    guard, _ = build(configuration, "WordFilter", ["ab"])
    for count in (250, 256, 257, 3000):
        assert guard.find("ab" * count) == [("ab", at, at + 2) for at in range(0, 2 * count, 2)]


@pytest.mark.parametrize(
    "names", [["lanes"], ["bloom"], ["skip", "lanes"], ["lanes", "bloom", "sieve"]]
)
def test_a_choice_that_would_miss_words_is_refused(names):
    with pytest.raises(ValueError, match="prefilter"):
        choice.Only(names)


@pytest.mark.filterwarnings("ignore:custom_bad_words")
@pytest.mark.parametrize("name", ["WordFilter", "ProfanityFilter"])
@pytest.mark.parametrize(("entries", "text"), CASES, ids=range(len(CASES)))
def test_cases_at_each_padding(name, entries, text):
    matches = getattr(reference, name)(entries).find(text)
    assert matches or name == "ProfanityFilter"
    for configuration in CONFIGURATIONS:
        guard, _ = build(configuration, name, entries)
        for padding in PADDINGS:
            moved = [(entry, start + padding, end + padding) for entry, start, end in matches]
            for after in ("", " " * 80):
                assert guard.find(" " * padding + text + after) == moved, (configuration, padding)


def assert_all_agree(name, entries, text, padding, **options):
    oracle = getattr(reference, name)(entries, **options)
    answers = SimpleNamespace(find=cache(oracle.find), mask=cache(oracle.mask))
    for configuration in CONFIGURATIONS:
        guard, _ = build(configuration, name, entries, **options)
        assert_same_answers(guard, answers, text)
        assert_same_answers(guard, answers, " " * padding + text + " " * 99)


@given(lists_and_texts(), st.integers(0, 130), st.sampled_from(WORD_OPTIONS))
def test_word_filter_equals_reference(case, padding, options):
    assert_all_agree("WordFilter", *case, padding, **options)


@pytest.mark.filterwarnings("ignore:custom_bad_words")
@given(lists_and_texts(), st.integers(0, 130), st.booleans())
def test_profanity_filter_equals_reference(case, padding, case_sensitive):
    assert_all_agree("ProfanityFilter", *case, padding, case_sensitive=case_sensitive)


@pytest.mark.filterwarnings("ignore:custom_bad_words")
@given(lists_and_texts(), st.sampled_from(["WordFilter", "ProfanityFilter"]), st.integers(0, 60))
def test_a_stream_blocks_what_the_reference_does(case, name, cut):
    entries, text = case[0], " " * 20 + case[1]
    blocked = getattr(reference, name)(entries).blocks(text)
    for configuration in CONFIGURATIONS:
        stream = build(configuration, name, entries)[0].stream()
        try:
            released = stream.feed(text[:cut]) + stream.feed(text[cut:]) + stream.close()
        except wordgate.ValidationError:
            released = None
        assert released == (None if blocked else text), configuration


@cache
def tone_validator(configuration):
    guard, scanners = build(configuration, "ToneValidator", ["Neutral"])
    assert scanners
    return guard


TONE_PIECES = ["please", "HI", "ｈｅｙ", "thank", "you", "a b c d e", *" \n.!?x_1…\u200b中😀"]


@given(text_of(TONE_PIECES), st.integers(0, 40))
def test_tone_validator_equals_reference(text, padding):
    text = "so " * padding + text
    expected = reference.ToneValidator(["Neutral"]).detect(text)
    for configuration in CONFIGURATIONS:
        assert tone_validator(configuration).detect(text) == expected, configuration
