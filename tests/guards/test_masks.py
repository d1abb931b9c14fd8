"""Masks, whole and streamed, and the surveys that the gateway builds on them."""

import pickle
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordgate
from wordgate import (
    KeywordFilter,
    ProfanityFilter,
    ToneValidator,
    WordFilter,
    all_of,
    any_of,
    reference,
)

NAMES = ["WordFilter", "ProfanityFilter", "KeywordFilter"]
PIECES = [*"aabbc  ,!é", "\u200b", "ﬁ", "f", "i", "A", "机", "😀", "\n"]


def random_case(rng):
    words = ["".join(rng.choices("aabcfi机", k=rng.randint(1, 3))) for _ in range(4)]
    text = "".join(rng.choices(PIECES + words, k=rng.randrange(30)))
    return words, text


def cut(text, rng):
    ends = sorted(rng.choices(range(len(text) + 1), k=rng.choice([0, 2, len(text) * 2])))
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


@pytest.mark.parametrize("name", NAMES)
@given(seed=st.integers(0, 1 << 64))
def test_a_mask_is_the_references_however_the_text_is_cut(name, seed):
    rng = random.Random(seed)
    words, text = random_case(rng)
    guard, oracle = getattr(wordgate, name)(words), getattr(reference, name)(words)
    for options in ({}, {"char": "█"}, {"replacement": "[x]"}, {"replacement": ""}):
        expected = oracle.mask(text, **options)
        assert guard.mask(text, **options) == expected, (words, text)
        stream = guard.mask_stream(**options)
        assert "".join(map(stream.feed, cut(text, rng))) + stream.close() == expected, (words, text)


@given(seed=st.integers(0, 1 << 64))
def test_all_of_masks_and_surveys_what_any_of_its_guards_would(seed):
    rng = random.Random(seed)
    words, text = random_case(rng)
    lists = [words[:1], [], words[1:3], words[3:]]
    names = ["ProfanityFilter", "WordFilter", "WordFilter", "ProfanityFilter"]
    parts = [getattr(wordgate, name)(each) for name, each in zip(names, lists, strict=True)]
    guard = all_of(parts[0], all_of(*parts[1:3]), parts[3])
    oracles = [getattr(reference, name)(each) for name, each in zip(names, lists, strict=True)]
    covered = set().union(*(oracle.covered(text) for oracle in oracles))
    entries = {o.entries[found.rank] for o in oracles for found in o.occurrences(text)}

    expected = "".join("#" if place in covered else char for place, char in enumerate(text))
    stream = guard.mask_stream("#")
    assert guard.mask(text, "#") == expected
    assert "".join(map(stream.feed, cut(text, rng))) + stream.close() == expected

    stream = guard._survey_stream()
    streamed = [*map(stream.feed, cut(text, rng)), stream.survey_if_closed()]
    for surveys in ([guard._survey(text)], streamed):
        surveys = list(filter(None, surveys))
        assert {entry for survey in surveys for entry in survey.entries} == entries
        assert {at for survey in surveys for run in survey.runs for at in range(*run)} == covered


@pytest.mark.parametrize("make", [WordFilter, KeywordFilter])
def test_overlapping_matches_are_masked_whole(make):
    guard = make(["top secret", "secret plan"])
    assert guard.mask("a top secret plan!") == "a ***************!"
    assert guard.mask("a top secret plan, top secret", replacement="[x]") == "a [x], [x]"


def test_a_masking_stream_holds_only_what_is_undecided():
    stream = WordFilter(["secret", "retina"]).mask_stream()
    assert [stream.feed(chunk) for chunk in ("a sec", "ret", "i", "re")] == [
        "a ",
        "******",
        "",
        "i",
    ]
    assert (stream.held, stream.close(), stream.close()) == (2, "re", "")
    with pytest.raises(ValueError, match="closed"):
        stream.feed("more")


def test_all_of_word_guards_finds_and_others_do_not():
    guard = pickle.loads(
        pickle.dumps(all_of(ProfanityFilter(["darn"]), WordFilter(["heck", "ar"])))
    )
    assert guard.find("check darn it") == [("heck", 1, 5), ("darn", 6, 10)]
    for other in (any_of(guard), all_of(guard, ToneValidator.allow_all())):
        assert not hasattr(other, "mask")


def test_the_first_match_names_its_guard_and_entry():
    words, tone = WordFilter(["heck", "darn"]), ToneValidator(["neutral"])
    guard = all_of(WordFilter([]), all_of(tone, ProfanityFilter(["drat"])), words)
    assert guard._first_match("fine") is None
    assert guard._first_match("oh darn") == (words, "darn")
    assert guard._first_match("hey darn") == (tone, None)


def test_a_survey_names_a_bounded_number_of_entries():
    words = [f"<{number}>" for number in range(150)]
    survey = WordFilter(words)._survey(" ".join(words))
    assert (survey.entries, len(survey.runs)) == (tuple(words[:100]), 150)


def test_a_replacement_is_text():
    with pytest.raises(TypeError, match="replacement must be a str, not int"):
        WordFilter(["heck"]).mask("heck", replacement=1)


def test_check_gives_the_text_or_a_value_error():
    guard = WordFilter(["heck"])
    assert guard.check("fine") == "fine"
    with pytest.raises(ValueError, match="blocked by content policy"):
        guard.check("heck")


def test_a_subclass_cannot_override_blocks():
    with pytest.raises(TypeError, match="Lenient overrides blocks"):

        class Lenient(WordFilter):
            def blocks(self, text):
                return False
