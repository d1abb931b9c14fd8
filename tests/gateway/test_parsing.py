"""Long strings are decoded apart from the parser, which must change no value and no error."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordgate._core.body_walk import BrokenJson, Unreadable
from wordgate._core.long_strings import take_out
from wordgate.gateway.parsing import parse_json

LONG = "привет, 世界 " * 150
PIECES = [LONG, "a", "\0", "0", '"', "\\", "/\b\f\n\r\t", ":", "é", "🥕", "\uffff", "\x7f"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
VALUES = st.recursive(
    TEXTS | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner)
)


def parse(document):
    return parse_json(document, 10_000)


@pytest.mark.parametrize("escaped", [False, True])
def test_long_values_are_taken_out_and_keys_are_not(escaped):
    document = json.dumps({LONG: [LONG, "a" * 500]}, ensure_ascii=escaped, separators=(",", " :"))
    assert take_out(document.encode())[1] == [LONG]


@given(VALUES, st.booleans())
def test_the_value_is_the_one_that_was_sent(value, escaped):
    assert parse(json.dumps([LONG, value], ensure_ascii=escaped).encode()) == [LONG, value]


@pytest.mark.parametrize(
    "ending", [r"\/", r"\u00E9", r"\ud83d", r"\ud83dx", r"\udc00", r"\ud83d\u0041", r"\u0000"]
)
def test_rare_escapes(ending):
    document = f'["{LONG}", "{LONG}{ending}"]'
    assert parse(document.encode()) == json.loads(document)


@pytest.mark.parametrize("flaw", ["\n", "\0", "\\", r"\x", r"\u12", r"\u12G4", r"\uG234", '""'])
def test_a_mistake_in_a_long_string_is_still_one(flaw):
    with pytest.raises(BrokenJson):
        parse(f'["{LONG}", "{LONG}{flaw}"]'.encode())


def test_other_refusals_are_unchanged():
    with pytest.raises(BrokenJson, match=f"column {len(LONG.encode()) + 5}$"):
        parse(f'["{LONG}" x]'.encode())
    with pytest.raises(BrokenJson, match="duplicate key"):
        parse(f'{{"{LONG}": "{LONG}", "{LONG}": 1}}'.encode())


@pytest.mark.parametrize(
    "flaw", ["ff", "80", "c3", "c341", "c0a2", "e4b8", "e09fbf", "eda080", "f08fbfbf", "f4908080"]
)
def test_a_long_string_must_be_utf_8(flaw):
    with pytest.raises(Unreadable, match="not UTF-8"):
        parse(b'"%s%s"' % (LONG.encode(), bytes.fromhex(flaw)))
