"""What KeywordFilter blocks and passes, in the core and in the reference."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest
from keyword_lines import DISGUISED, PLAIN, tags

import wordgate
from wordgate import reference

VECTORS = Path(__file__).parent.parent / "vectors"


@pytest.fixture(params=[wordgate, reference], ids=["core", "reference"])
def keyword_filter(request):
    return request.param.KeywordFilter


def rows(name):
    return map(json.loads, (VECTORS / name).read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize("name", ["keyword_filter.jsonl", "keyword_rules.jsonl"])
def test_vectors(keyword_filter, name):
    for row in rows(name):
        guard = keyword_filter(row["words"], allow=row["allow"])
        assert guard.blocks(row["text"]) == row["blocked"], row
        if "masked" in row:
            assert guard.mask(row["text"]) == row["masked"]
            assert not guard.blocks(row["masked"])


@pytest.mark.parametrize("name", ["keyword_filter.jsonl", "keyword_rules.jsonl"])
def test_vectors_a_character_at_a_time(name):
    for row in rows(name):
        guard = wordgate.KeywordFilter(row["words"], allow=row["allow"])
        stream, masking = guard.stream(), guard.mask_stream()
        with pytest.raises(wordgate.ValidationError) if row["blocked"] else nullcontext():
            assert "".join(map(stream.feed, row["text"])) + stream.close() == row["text"]
        assert "".join(map(masking.feed, row["text"])) + masking.close() == guard.mask(row["text"])


@pytest.mark.parametrize("disguises", [True, False])
@pytest.mark.parametrize("name", [*PLAIN, *DISGUISED])
def test_both_sides_of_each_rule(keyword_filter, name, disguises):
    rule = (PLAIN | DISGUISED)[name]
    guard = keyword_filter(rule.words, allow=rule.allow, disguises=disguises)
    expected = rule.blocked if disguises or name in PLAIN else []
    assert [line for line in rule.blocked + rule.passed if guard.blocks(line)] == expected


@pytest.mark.parametrize(
    ("words", "text", "masked"),
    [
        (["heck", "darn"], "darn, heck and darn", "####, #### and ####"),
        (["heck"], "Heck, what the heck", "####, what the ####"),
        (["heck"], "café heck", "café ####"),
        (["heck"], "\u200bhe\u200bck\u200b", "\u200b#####\u200b"),
        (["heck"], "h\u0336e\u0336c\u0336k\u0336.", "########."),
        (["heck"], "a h e c k!", "a #######!"),
        (["heck"], "**he**ck", "**######"),
        (["taxi"], "taxiii!!!", "######!!!"),
        (["fish"], "a ﬁsh", "a ###"),
        (["top", "top secret", "secret plan"], "top secret plan", "###############"),
        (["a b", "b c", "c"], "a b c", "#####"),
        (["heck", "darn"], f"darn{tags('so heck')} darn", f"####{tags('so ')}#### ####"),
        (["机密"], "这是机密文件", "这是##文件"),
    ],
)
def test_a_match_spans_what_contributed(keyword_filter, words, text, masked):
    assert keyword_filter(words).mask(text, "#") == masked


def test_a_tie_goes_to_the_entry_configured_first(keyword_filter):
    assert keyword_filter(["Fall", "fail"]).find("fa1l") == [("Fall", 0, 4)]
    assert keyword_filter(["fail", "Fall"]).find("fa1l") == [("fail", 0, 4)]
    assert keyword_filter(["HECK", "heck"]).find("heck") == [("HECK", 0, 4)]


def test_a_word_with_stars_counts_as_the_first_entry_that_fits(keyword_filter):
    words = [f"h{first}{second}k" for first in "zyxwvutsrq" for second in "abcdefghij"]
    for start in (0, 37, 99):
        assert keyword_filter(words[start:]).find("h**k") == [(words[start], 0, 4)]


@pytest.mark.parametrize("entry", ["e-mail", "don't", "c++", "gpt-1", "a$ap!"])
def test_hiding_one_character_does_not_hide_an_entry_with_punctuation(keyword_filter, entry):
    guard = keyword_filter([entry])
    for at, char in enumerate(entry):
        assert guard.find(entry[:at] + tags(char) + entry[at + 1 :]) == [(entry, 0, len(entry))]


def test_a_flag_does_not_undo_an_allowed_phrase_elsewhere(keyword_filter):
    guard = keyword_filter(["secret"], allow=["secret santa"])
    assert not guard.blocks(f"🏴{tags('gbeng')}\U000e007f our secret **santa**")


def test_an_allowed_phrase_excuses_only_what_it_covers(keyword_filter):
    guard = keyword_filter(["secret"], allow=["secret santa"])
    assert guard.find("s3cret santa's secret") == [("secret", 15, 21)]


def test_an_empty_list_blocks_nothing(keyword_filter):
    assert not keyword_filter([]).blocks("h 3 c k")
    assert not keyword_filter([], allow=["heck"]).blocks("heck")


def test_an_allowed_phrase_that_equals_an_entry_removes_it(keyword_filter):
    words = ["Darn", "heck", "heck*", "résumé", "resume"]
    guard = keyword_filter(words, allow=["DARN", "heck*", "re\u0301sume\u0301"])
    assert guard.entries == ("heck", "resume")
    assert guard.find("dárn, resume") == [("resume", 6, 12)]


def test_a_star_never_spells_an_allowed_phrase(keyword_filter):
    assert keyword_filter(["heck"], allow=["hawk"]).blocks("h**k")


def test_wildcards_can_be_turned_off(keyword_filter):
    guard = keyword_filter(["heck*"], wildcards=False)
    assert [guard.blocks(text) for text in ("heck*", "hecking")] == [True, False]


def test_a_stand_in_before_an_entrys_punctuation(keyword_filter):
    assert keyword_filter(["anti-vax"]).blocks("ant!-vax")


@pytest.mark.parametrize("mark", ".*-|")
def test_long_runs_of_punctuation_in_an_entry(keyword_filter, mark):
    guard = keyword_filter([f"a{mark * 20}b"])
    assert [guard.blocks(f"a{mark * count}b") for count in (19, 20)] == [False, True]
    assert not guard.blocks(f"a{mark * 60}c")


def test_a_wildcard_that_takes_more_wins_though_its_stem_ends_first(keyword_filter):
    assert keyword_filter(["foo.*", "*foo."]).find("foo.bar") == [("foo.*", 0, 7)]
