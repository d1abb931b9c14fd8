"""Escapes hide nothing, and a match leads back to the text as written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordgate.gateway._native.escapes import unescape

from .support import GUARDS, chat_arguments, chat_text, policy_of, prompt, screen
from .test_bodies import call

ENCODERS = st.lists(st.sampled_from([json.dumps, repr, ascii]), min_size=1, max_size=5)


def encode(text, encoders):
    for encoder in encoders:
        text = encoder({"text": text})
    return text


@pytest.mark.parametrize("name", GUARDS)
@given(
    encoders=ENCODERS,
    word=st.sampled_from(["password", "пароль", "mot-clé"]),
    before=st.sampled_from(["", 'a 5" nail ', "it's "]),
    step=st.integers(1, 9),
)
def test_no_nesting_of_json_and_reprs_hides_a_word(name, encoders, word, before, step):
    text = before + encode(f'It\'s "so"\n{word}\tx', encoders)
    pieces = [text[start : start + step] for start in range(0, len(text), step)]
    for entry, blocks in [(word, True), ("other", False)]:
        policy = policy_of(entry, name=name)
        for body in (prompt(text), prompt(text, "tool"), call(text)):
            assert bool(policy.check_request(body)) == blocks
        for stream in (chat_text, chat_arguments):
            assert bool(screen(policy, stream(pieces))[1]) == blocks


@given(encoders=ENCODERS, around=st.text("a é\n'\"🥕"), word=st.sampled_from(["héck", "🥕x🥕"]))
def test_a_span_leads_back_to_the_whole_of_its_spelling(encoders, around, word):
    text = encode(f"{around}\n{word} {around}", encoders)
    reading = unescape(text)[-1]
    start = reading.text.index(word)
    start, end = reading.span(start, start + len(word))
    assert text[:start] + "XX" + text[end:] == encode(f"{around}\nXX {around}", encoders)


def test_a_text_without_escapes_has_no_other_reading():
    assert unescape("plain") == unescape(r"C:\new \rho") == []
    assert {reading.text for reading in unescape(r"it's \rho")} == {r"it's \rho"}
    with pytest.raises(IndexError):
        unescape(r'"\n"')[0].span(0, 4)


def test_an_escape_long_after_the_start_of_a_stream_is_joined_to_what_is_held():
    events = chat_text(["fine. " * 100] * 20 + ["sec", "\\u00", "72et"])
    sent, rejection = screen(policy_of("secret"), events)
    assert (sent, rejection.code) == (b"".join(events[:21]), "response_rejected")


@pytest.mark.parametrize("word", ["пароль", "mot-clé", "密码", "a🥕b"])
@pytest.mark.parametrize("encoders", [[], [json.dumps], [repr, json.dumps]])
def test_a_repr_of_bytes_is_read_as_utf_8(word, encoders):
    text = encode(repr(b"\xe9 \xf0\x9f " + word.encode() + b" \xff"), encoders)
    reading = unescape(text)[-1]
    start = reading.text.index(word)
    start, end = reading.span(start, start + len(word))
    assert text[:start] + "X" + text[end:] == encode(repr(b"\xe9 \xf0\x9f X \xff"), encoders)
    assert policy_of(word).check_request(prompt(text, "tool")) is not None
    assert screen(policy_of(word), chat_text(text))[1] is not None


def test_the_escapes_of_a_str_are_characters():
    assert unescape(ascii("café\xa0»"))[-1].text == "'café\xa0»'"
