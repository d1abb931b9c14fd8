"""WordFilter's rule by example, and the core against the reference."""

import itertools

import pytest
import unicodedata2
from guard_cases import WORD_OPTIONS, assert_same_answers, lists_and_texts, twins
from hypothesis import given
from hypothesis import strategies as st

from wordgate import WordFilter

EXACT = {"normalize": False}
CASED = {"case_sensitive": True}


@pytest.mark.parametrize(
    ("entry", "options", "text", "blocked"),
    [
        ("lass", {}, "class", True),
        ("password", {}, "my PassWord", True),
        ("password", {}, "pass word", False),
        ("password", {}, "pass\u200bword", True),
        ("password", {}, "pass\xadword", True),
        ("password", {}, "ｐａｓｓｗｏｒｄ", True),
        ("password", {}, "𝐩𝐚𝐬𝐬𝐰𝐨𝐫𝐝", True),
        ("password", EXACT, "pass\u200bword", False),
        ("password", EXACT, "ｐａｓｓｗｏｒｄ", False),
        ("fig", {}, "ﬁg", True),
        ("rass", {}, "Straße", False),
        ("rass", {}, "STRAẞE", False),
        ("straße", {}, "STRAẞE", True),
        ("straße", {}, "strasse", False),
        ("ink", {}, "İNK", True),
        ("ink", EXACT, "İNK", True),
        ("ink", {}, "ınk", False),
        ("οδοσ", EXACT, "ΟΔΟΣ", True),
        ("οδος", EXACT, "ΟΔΟΣ", False),
        ("οδος", {}, "ΟΔΟΣ", True),
        ("café", {}, "cafe\u0301", True),
        ("cafe\u0301", {}, "CAFÉ", True),
        ("café", EXACT, "cafe\u0301", False),
        ("cafe", {}, "café", False),
        ("café", {}, "cafe", False),
        ("việt", {}, "viê\u0323t", True),
        ("việt", {}, "vie\u0302\u0323t", True),
        ("İnk", {}, "I\u0307nk", True),
        ("ガス", {}, "ｶﾞｽ", True),
        ("ｶﾞｽ", {}, "ガス", True),
        ("한글", {}, "하\u11ab\u1100\u1173\u11af", True),
        ("Secret", CASED, "secret", False),
        ("Secret", CASED, "Ｓec\u200bret", True),
        ("Secret", CASED | EXACT, "Ｓecret", False),
        ("a\x00b", {}, "xa\x00by", True),
        ("\ud83d", {}, "😀", False),
        ("\ud83d", {}, "cut \ud83d", True),
        ("#tag", {}, "a #TAG", True),
    ],
)
def test_rule(guards, entry, options, text, blocked):
    assert guards.WordFilter([entry], **options).blocks(text) is blocked


@pytest.mark.parametrize(
    ("entries", "text", "matches"),
    [
        (["heck"], "café heck", [("heck", 5, 9)]),
        (["HeCk"], "😀heck", [("HeCk", 1, 5)]),
        (["car", "carpet", "pet"], "carpets", [("carpet", 0, 6)]),
        (["bcde", "abc"], "abcde", [("abc", 0, 3)]),
        (["abcde", "bc"], "abcdx", [("bc", 1, 3)]),
        (["aa"], "aaaaa", [("aa", 0, 2), ("aa", 2, 4)]),
        (["HECK", "heck"], "heck", [("HECK", 0, 4)]),
        (["heck"], "\u200bhe\u200bck\u200b", [("heck", 1, 6)]),
        (["if"], "iﬁ", [("if", 0, 2)]),
        (["f"], "ﬀ", [("f", 0, 1)]),
        (["af", "ib"], "aﬁb", [("af", 0, 2)]),
        (["f", "ix"], "ﬁx", [("ix", 0, 2)]),
        (["café"], "cafe\u0301!", [("café", 0, 5)]),
    ],
)
def test_find(guards, entries, text, matches):
    assert guards.WordFilter(entries).find(text) == matches


def test_mask_covers_every_entry_in_any_case(guards):
    guard = guards.WordFilter(["heck", "darn"])
    assert guard.mask("darn, heck and darn") == "****, **** and ****"
    assert guard.mask("Heck, what the heck", char="█") == "████, what the ████"
    assert guard.mask("he\u200bck 😀") == "***** 😀"


def test_an_empty_list_blocks_nothing(guards):
    guard = guards.WordFilter([])
    assert not guard.blocks("anything")
    assert guard.find("anything") == []
    assert guard.mask("anything") == "anything"


def test_all_of_64_spellings_match(guards):
    guard = guards.WordFilter(["<éééééé>"])
    for letters in itertools.product(["é", "e\u0301"], repeat=6):
        assert guard.blocks(f"<{''.join(letters)}>")


def test_past_64_spellings_the_four_usual_ones_match(guards):
    typed = "việt vie\u0302\u0323t vie\u0323\u0302t"
    guard = guards.WordFilter([typed])
    assert guard.blocks(typed)
    assert guard.blocks(unicodedata2.normalize("NFC", typed))
    assert guard.blocks(unicodedata2.normalize("NFD", typed))
    assert guard.blocks("viê\u0323t viê\u0323t viê\u0323t")


@given(lists_and_texts(), st.sampled_from(WORD_OPTIONS))
def test_core_equals_reference(backend, case, options):
    entries, text = case
    guard, oracle = twins("WordFilter", entries, **options)
    assert_same_answers(guard, oracle, text)
    assert_same_answers(guard, oracle, "-" * 300 + text + "-" * 300)


@given(lists_and_texts(), st.booleans())
def test_default_blocks_all_that_the_exact_rule_does(case, case_sensitive):
    entries, text = case
    exact = WordFilter(entries, case_sensitive=case_sensitive, normalize=False)
    default = WordFilter(entries, case_sensitive=case_sensitive)
    assert default.blocks(text) >= exact.blocks(text)


@given(lists_and_texts(), st.sampled_from(["NFC", "NFD"]), st.booleans())
def test_an_entry_blocks_its_own_normal_forms(case, form, case_sensitive):
    for entry in case[0]:
        guard = WordFilter([entry], case_sensitive=case_sensitive)
        assert guard.blocks(unicodedata2.normalize(form, entry))
