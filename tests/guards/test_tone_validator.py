"""ToneValidator's rule by example, and the core against the reference."""

import pickle

import pytest
from guard_cases import text_of, twins
from hypothesis import given
from hypothesis import strategies as st

from wordgate import ConfigError, Policy, Tone, ToneValidator
from wordgate.reference.tone import KEYWORDS

WORDS = [word for words in KEYWORDS.values() for word in words.split("|")]
PIECES = [
    *WORDS,
    *["HI", "Hİ", "ｈｉ", "h", "i", "thank", "you", "a b c d e", "a b ", "x", "_", "1", "-"],
    *" \t\n.!?…‼´\u200b\u0301\u2028\xa0中😀\ufdfa",
]
SAMPLES = {
    Tone.EXCITED: "Wow!",
    Tone.PROFESSIONAL: "Kindly reply.",
    Tone.CASUAL: "Yeah, fine.",
    Tone.FRIENDLY: "Hello there.",
    Tone.FORMAL: "Therefore it holds.",
    Tone.NEUTRAL: "It holds.",
}


@pytest.mark.parametrize(
    ("text", "tone"),
    [
        *((text, tone) for tone, text in SAMPLES.items()),
        ("", Tone.NEUTRAL),
        ("!", Tone.NEUTRAL),
        ("!!!", Tone.NEUTRAL),
        ("! ", Tone.EXCITED),
        ("a b c d e!", Tone.NEUTRAL),
        ("a b c d e!\n", Tone.EXCITED),
        ("a b c d e! f g h i", Tone.NEUTRAL),
        ("a b c d e?! f g h i j", Tone.EXCITED),
        ("a b c d\u2028e!", Tone.EXCITED),
        ("wow‼", Tone.EXCITED),
        ("please!", Tone.EXCITED),
        ("therefore hello, hey, please", Tone.PROFESSIONAL),
        ("therefore hello, hey", Tone.CASUAL),
        ("therefore hello", Tone.FRIENDLY),
        ("pleased", Tone.NEUTRAL),
        ("hi-fi", Tone.FRIENDLY),
        ("hi_fi", Tone.NEUTRAL),
        ("hi中", Tone.FRIENDLY),
        *((text, Tone.FRIENDLY) for text in ["HI", "Hİ", "ＨＩ", "h\u200bi", "hí"]),
        ("thank you", Tone.PROFESSIONAL),
        ("thank\xa0you", Tone.PROFESSIONAL),
        ("thank  you", Tone.NEUTRAL),
        ("thank\nyou", Tone.NEUTRAL),
    ],
)
def test_rule(guards, text, tone):
    assert guards.ToneValidator([Tone.NEUTRAL]).detect(text) == tone


@pytest.mark.parametrize(
    ("factory", "allowed"),
    [
        (ToneValidator.professional_only, {Tone.PROFESSIONAL}),
        (ToneValidator.professional_or_friendly, {Tone.PROFESSIONAL, Tone.FRIENDLY}),
        (ToneValidator.casual_or_friendly, {Tone.CASUAL, Tone.FRIENDLY}),
        (ToneValidator.allow_all, set(Tone)),
    ],
)
def test_factories(factory, allowed):
    assert {tone for tone, text in SAMPLES.items() if not factory().blocks(text)} == allowed


@pytest.mark.parametrize(
    ("allowed", "listed"),
    [
        ([Tone.FRIENDLY, Tone.PROFESSIONAL], "Friendly, Professional"),
        ({Tone.NEUTRAL, Tone.FRIENDLY, Tone.PROFESSIONAL}, "Professional, Friendly, Neutral"),
    ],
)
def test_error_names_the_tones(allowed, listed):
    error = ToneValidator(allowed).validate("hey there").error
    assert error.field == "output"
    assert error.detail == f"Output tone (Casual) not allowed. Allowed tones: {listed}"


@given(st.lists(text_of(PIECES, 12), max_size=8), st.sets(st.sampled_from(Tone), min_size=1))
def test_core_equals_reference(backend, texts, allowed):
    guard, oracle = twins("ToneValidator", allowed)
    for text in [*texts, "".join(texts), *("word " * 60 + text for text in texts)]:
        assert guard.detect(text) == oracle.detect(text)
        assert guard.blocks(text) is oracle.blocks(text)


OWN_KEYWORDS = st.dictionaries(
    st.sampled_from(list(KEYWORDS)), st.lists(st.sampled_from(["hi", "x", "中", "😀", "thank*"]))
)


@given(st.lists(text_of(PIECES, 12), max_size=8), OWN_KEYWORDS)
def test_explanations_equal_the_reference(backend, texts, keywords):
    guard, oracle = twins("ToneValidator", [Tone.NEUTRAL, Tone.CASUAL], keywords=keywords)
    for text in [*texts, "".join(texts), *("word " * 60 + text for text in texts)]:
        assert guard.explain(text) == oracle.explain(text)
        assert guard.blocks(text) is oracle.blocks(text)


@pytest.mark.parametrize(
    ("text", "tone", "shown"),
    [
        ("Hey, THANK YOU, and please.", Tone.PROFESSIONAL, "THANK YOU"),
        ("ﬁne, h\u200bí", Tone.FRIENDLY, "h\u200bí"),
        ("It is all very well done. Great! And so it goes on.", Tone.EXCITED, " Great!"),
        ("It holds.", Tone.NEUTRAL, ""),
    ],
)
def test_explain_shows_what_decided(text, tone, shown):
    explanation = ToneValidator.allow_all().explain(text)
    assert (explanation.tone, text[explanation.start : explanation.end]) == (tone, shown)


def test_excluding_allows_the_other_tones():
    guard = ToneValidator.excluding(Tone.CASUAL, "excited")
    blocked = {tone for tone, text in SAMPLES.items() if guard.blocks(text)}
    assert blocked == {Tone.CASUAL, Tone.EXCITED}


def test_keywords_replace_those_of_one_tone_in_any_language():
    keywords = {Tone.CASUAL: iter(["да", "tschüss", "哈哈", ":)"]), "formal": []}
    guard = pickle.loads(pickle.dumps(ToneValidator.excluding(Tone.CASUAL, keywords=keywords)))
    casual = ["Да, конечно", "TSCHÜSS", "他说哈哈好", "ok :)", "hello, да"]
    others = ["когда", "hey, cool", "да, please"]
    assert guard.blocks_many(casual + others).tolist() == [True] * 5 + [False] * 3
    assert guard.detect("therefore") is Tone.NEUTRAL
    assert guard.explain("他说哈哈好") == (Tone.CASUAL, 2, 4)


@pytest.mark.parametrize(
    ("tones", "keywords", "cause"),
    [
        ([], None, "at least one"),
        (list(Tone), None, "leave at least one"),
        (["rude"], None, "'rude' is not a tone"),
        (["casual"], ["yo"], "must map tones"),
        (["casual"], {"casual": "yo"}, "keywords of Casual.*one string"),
        (["casual"], {"casual": [" "]}, "keywords of Casual.*blank"),
        (["casual"], {"neutral": ["yo"]}, "Neutral has none"),
        (["casual"], {"casual": [], Tone.CASUAL: []}, "twice"),
    ],
)
def test_mistakes_are_named(tones, keywords, cause):
    with pytest.raises(ConfigError, match=cause):
        ToneValidator.excluding(*tones, keywords=keywords)


def tone_policy(**config):
    rule = {"name": "tone-validator", "stage": "after_request", "config": config}
    return Policy.from_dict({"plugins": [rule]})


def test_a_policy_takes_blocked_tones_and_keywords():
    policy = tone_policy(blocked_tones=["casual"], keywords={"casual": ["moin"]})
    for text, is_blocked in [("Moin, Anna", True), ("hey, it holds", False)]:
        body = {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}
        assert (policy.check_response(body, "/v1/chat/completions") is not None) is is_blocked


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"blocked_tones": ["casual"], "allowed_tones": ["neutral"]}, "keep one of the two"),
        ({"blocked_tones": ["casaul"]}, "blocked_tones.*did you mean casual"),
        ({"blocked_tones": ["casual"], "keywords": ["yo"]}, "keywords: expected a mapping"),
        ({"blocked_tones": ["casual"], "keywords": {"casual": None}}, "keywords.casual: no value"),
        ({"blocked_tones": ["casual"], "keywords": {"rude": ["yo"]}}, "'rude' is not a tone"),
    ],
)
def test_mistakes_in_a_policy_are_named(config, cause):
    with pytest.raises(ConfigError, match=cause):
        tone_policy(**config)
