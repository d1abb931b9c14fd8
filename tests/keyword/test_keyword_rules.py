"""What KeywordFilter blocks and passes, in the core and in the reference."""

import json
from pathlib import Path

import pytest
from keyword_lines import DISGUISED, PLAIN, tags

import wordgate
from wordgate import reference

VECTORS = Path(__file__).parent.parent / "vectors" / "keyword_filter.jsonl"


@pytest.fixture(params=[wordgate, reference], ids=["core", "reference"])
def keyword_filter(request):
    return request.param.KeywordFilter


def test_vectors(keyword_filter):
    rows = [json.loads(line) for line in VECTORS.read_text(encoding="utf-8").splitlines()]
    verdicts = {
        row["id"]: keyword_filter(row["words"], allow=row["allow"]).blocks(row["text"])
        for row in rows
    }
    assert verdicts == {row["id"]: row["blocked"] for row in rows}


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


def test_an_allowed_phrase_excuses_only_what_it_covers(keyword_filter):
    guard = keyword_filter(["secret"], allow=["secret santa"])
    assert guard.find("s3cret santa's secret") == [("secret", 15, 21)]


def test_an_empty_list_blocks_nothing(keyword_filter):
    assert not keyword_filter([]).blocks("h 3 c k")
    assert not keyword_filter([], allow=["heck"]).blocks("heck")
