"""ProfanityFilter's rule by example, and the core against the reference."""

import pytest
from guard_cases import assert_same_answers, lists_and_texts, twins
from hypothesis import given
from hypothesis import strategies as st

from wordgate import ProfanityFilter


@pytest.mark.parametrize(
    "text",
    [
        "badword",
        "so inappropriate really",
        "BADWORD",
        "İNAPPROPRIATE",
        "ınappropriate",
        "bädword",
        "ｂａｄｗｏｒｄ",
        "bad\u200bword",
        "a\xa0badword",
        "a´badword",
        *(f"a{space}badword{space}b" for space in " \t\n\v\f\r"),
    ],
)
def test_blocked(guards, text):
    assert guards.ProfanityFilter().blocks(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "badwords",
        "xbadword",
        "badword!",
        '"badword"',
        "bаdword",
        "badword\x00",
        *(f"a{other}badword" for other in "\x1c\x1d\x1e\x1f\x85\u1680\u2028\u2029"),
    ],
)
def test_passed(guards, text):
    assert not guards.ProfanityFilter().blocks(text)


def test_custom_words_add_to_the_built_in_ones():
    guard = ProfanityFilter.with_custom_words({"heck", "darn"})
    assert not guard.validate("well, heck")
    assert guard.validate("well, heck!").value == "well, heck!"
    assert guard.blocks("badword")


def test_case_sensitive_still_normalises(guards):
    guard = guards.ProfanityFilter(["Heck"], case_sensitive=True)
    assert guard.blocks("Ｈéck")
    assert not guard.blocks("heck BADWORD")


def test_final_sigma_is_sigma_and_sharp_s_is_not_ss(guards):
    guard = guards.ProfanityFilter(["οδος", "straße"])
    assert guard.blocks("ΟΔΟΣ")
    assert guard.blocks("οδοσ")
    assert not guard.blocks("strasse")


def test_words_is_the_normalised_set(guards):
    words = guards.ProfanityFilter(["HÉCK", "heck"]).words
    assert isinstance(words, frozenset)
    assert words == {"badword", "inappropriate", "heck"}


def test_find_names_the_entry_as_configured(guards):
    guard = guards.ProfanityFilter(["HÉCK", "heck"])
    assert guard.find("a heck! \u200bhe\u200bck badword") == [("HÉCK", 9, 14), ("badword", 15, 22)]


def test_a_phrase_warns_and_never_matches():
    with pytest.warns(UserWarning, match="KeywordFilter"):
        guard = ProfanityFilter(["oh heck"])
    assert not guard.blocks("oh heck")


@given(lists_and_texts(), st.booleans())
def test_core_equals_reference(backend, case, case_sensitive):
    entries, text = case
    guard, oracle = twins("ProfanityFilter", entries, case_sensitive=case_sensitive)
    assert guard.words == oracle.words
    assert_same_answers(guard, oracle, text)
    assert_same_answers(guard, oracle, "-- " * 100 + text + " --" * 100)
    assert_same_answers(guard, oracle, " ".join([text, *entries]))
