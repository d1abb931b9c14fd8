"""What users stored with version 0.1.0 still opens, whole. The files in v1/ never change."""

import pickle
from pathlib import Path

import pytest

from wordgate import Policy, Tone, read_words

STORED = Path(__file__).parent / "v1"
# For each pickle: texts that it blocks, and texts that it passes.
VERDICTS = {
    "word_filter": (["my PASS\u200bWORD", "cafe\u0301", "check*"], ["cafe", "heck"]),
    "word_filter_exact": (["a Secret"], ["a secret", "Sec\u200bret"]),
    "profanity_filter": (["oh héck", "badword"], ["check", "heck!"]),
    "profanity_filter_exact": (["oh Heck"], ["oh heck"]),
    "keyword_filter": (
        ["h3ck", "darn*", "*drat", "top-secret", "an A*", "back\\*slash", "oh heck"],
        ["darn", "darning", "drat", "hydrat", "top secret santa", "back*slash", "oh heck*"],
    ),
    "keyword_filter_plain": (["Heck!"], ["h3ck"]),
    "tone_validator": (["hey there"], ["Kindly see below.", "It is blue."]),
    "all_of": (["password", "h3ck"], ["fine"]),
    "any_of": (["heck password"], ["heck", "password"]),
    "nested": (["heck password", "hey there"], ["heck", "Kindly see below."]),
}


def load(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", [path.stem for path in sorted(STORED.glob("*.pickle"))])
def test_a_pickle_gives_its_verdicts_also_when_pickled_again(name):
    blocked, passed = VERDICTS[name]
    for guard in (load(name), pickle.loads(pickle.dumps(load(name)))):
        assert [text for text in blocked + passed if guard.blocks(text)] == blocked


def test_pickles_keep_their_configuration():
    assert load("word_filter").entries == ("password", "café", "heck*")
    assert load("profanity_filter").words == {"heck", "badword", "inappropriate"}
    assert load("tone_validator").allowed_tones == (Tone.PROFESSIONAL, Tone.NEUTRAL)
    assert len(load("keyword_filter").entries) == 6


def test_a_word_list():
    entries = ["heck", "darn it", "café", "#launch", "c#", "Acme, Inc.", "room # 5"]
    assert read_words(STORED / "words.txt") == entries


def test_a_policy_that_uses_every_key(monkeypatch):
    monkeypatch.setenv("WORDGATE_STORED_WORD", "Falcon")
    policy = Policy.load(STORED / "policy.yaml")

    def request_status(text, path="/v1/chat/completions", key="content"):
        body = b'{"messages": [{"%s": "%s"}]}' % (key.encode(), text.encode())
        rejection = policy.check_request(body, path=path)
        return rejection and rejection.status

    def reply_status(text):
        rejection = policy.check_response({"choices": [{"message": {"content": text}}]})
        return rejection and rejection.status

    assert {request_status(text) for text in ("Password", "Falcon", "no", "c#")} == {400}
    assert {request_status(text) for text in ("password", "Pass\u200bword", "hello")} == {None}
    assert request_status("Password", path="/v1/responses") is None
    assert request_status("Password", path="/v1/files/chat/completions") is None
    assert request_status("Password", key="thought_signature") is None
    assert request_status("x " * 4096) == 413
    assert {reply_status(text) for text in ("a secret", "darn it", "hey there")} == {502}
    assert {reply_status(text) for text in ("secret santa", "s3cret", "drat gosh")} == {None}
