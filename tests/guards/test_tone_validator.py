"""ToneValidator's rule by example, and the core against the reference."""

import pytest
from guard_cases import text_of, twins
from hypothesis import given
from hypothesis import strategies as st

from wordgate import Tone, ToneValidator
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
