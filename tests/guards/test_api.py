"""What all guards share: results, errors, limits, pickling, threads and combinations."""

import copy
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import wordgate
from wordgate import (
    ConfigError,
    ProfanityFilter,
    Tone,
    ToneValidator,
    ValidationError,
    WordFilter,
    all_of,
    any_of,
    read_words,
)

CLEAN, BLOCKED = "Please ｒead this.", "oh heck"
POLICY = ("input", "Text blocked by content policy")
PROFANITY = ("input", "Input contains inappropriate content")
TONE = ("output", "Output tone (Neutral) not allowed. Allowed tones: Professional")
GUARDS = {
    "word": (WordFilter(["heck"]), POLICY),
    "profanity": (ProfanityFilter(["heck"]), PROFANITY),
    "tone": (ToneValidator.professional_only(), TONE),
    "all_of": (
        all_of(WordFilter(["darn"]), ProfanityFilter(["heck"]), WordFilter(["oh"])),
        PROFANITY,
    ),
    "any_of": (any_of(ToneValidator.professional_only(), WordFilter(["heck"])), TONE),
}
word_guards = pytest.mark.parametrize("make", [WordFilter, ProfanityFilter])


@pytest.fixture(params=GUARDS)
def guard(request):
    return GUARDS[request.param][0]


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


def test_a_clean_text_comes_back_untouched(guard):
    result = guard.validate(CLEAN)
    assert result
    assert (result.ok, result.value, result.error) == (True, CLEAN, None)
    assert result.unwrap() == CLEAN


@pytest.mark.parametrize(("guard", "expected"), GUARDS.values(), ids=GUARDS)
def test_a_blocked_text_gives_the_fixed_error(guard, expected):
    result = guard.validate(BLOCKED)
    assert not result
    assert result.ok is False
    assert (result.error.field, result.error.detail) == expected
    with pytest.raises(ValidationError) as caught:
        result.unwrap()
    assert "heck" not in f"{caught.value} {caught.value!r} {vars(caught.value)}"
    restored = pickle.loads(pickle.dumps(caught.value))
    assert (restored.field, restored.detail) == expected


@pytest.mark.parametrize("text", [b"heck", None, 7, ["heck"]])
def test_text_must_be_a_str(guard, text):
    for name in ("blocks", "validate", "find", "mask", "detect"):
        if hasattr(guard, name):
            with pytest.raises(TypeError):
                getattr(guard, name)(text)


def test_every_str_is_text(guard):
    class Subclass(str):
        pass

    assert guard.blocks(Subclass(BLOCKED))
    assert guard.blocks(f"\x00 \ud800 {BLOCKED} \udfff")
    assert not guard.blocks(text=f"\x00 \ud800 {CLEAN}")


def test_repr_shows_no_entry(guard):
    assert "heck" not in repr(guard)


@pytest.mark.parametrize("name", ["blocks", "entries", "anything"])
def test_guards_are_immutable(guard, name):
    with pytest.raises(AttributeError):
        setattr(guard, name, None)
    with pytest.raises(AttributeError):
        delattr(guard, name)


@word_guards
def test_a_guard_keeps_its_own_copy_of_the_list(make):
    words = ["heck"]
    guard = make(words)
    words[0] = "darn"
    assert guard.find("heck darn") == [("heck", 0, 4)]


@word_guards
@pytest.mark.parametrize("collect", [tuple, set, iter])
def test_entries_come_from_any_iterable(make, collect):
    guard = make(collect(["heck"]))
    assert guard.blocks("heck")
    assert pickle.loads(pickle.dumps(guard)).blocks("heck")


@pytest.mark.parametrize("clone", [lambda guard: pickle.loads(pickle.dumps(guard)), copy.deepcopy])
def test_a_copy_gives_the_same_answers(guard, clone):
    twin = clone(guard)
    assert not twin.blocks(CLEAN)
    assert twin.validate(BLOCKED).error.detail == guard.validate(BLOCKED).error.detail


def test_a_pickle_holds_the_options_and_no_tables():
    data = pickle.dumps(WordFilter(["Heck"], case_sensitive=True, normalize=False))
    guard = pickle.loads(data)
    assert len(data) < 500
    assert [guard.blocks(text) for text in ("Heck", "heck", "Ｈeck")] == [True, False, False]
    assert not pickle.loads(pickle.dumps(ProfanityFilter(case_sensitive=True))).blocks("BADWORD")


@word_guards
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("heck", "string"),
        (b"heck", "list"),
        (None, "list"),
        (["heck", 7], r"\b1\b.*int"),
        (["heck", None], r"\b1\b.*None"),
        (["heck", ""], r"\b1\b.*(empty|blank)"),
        ([" \t"], "empty|blank"),
        (["\u200b\xa0"], "empty|blank"),
        (["x" * 1025], "1,024"),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(make, words, message):
    with pytest.raises(ConfigError, match=message):
        make(words)


@word_guards
def test_a_list_past_a_limit_is_refused(make):
    with pytest.raises(ConfigError, match="1,000,000"):
        make(["x"] * 1_000_001)
    with pytest.raises(ConfigError, match=r"32 Mi|33,554,432"):
        make(["x" * 1024] * (32 * 1024 + 1))


@word_guards
def test_an_endless_list_is_refused(make):
    with pytest.raises(ConfigError, match="1,000,000"):
        make(iter(lambda: "x", None))


@pytest.mark.parametrize("tones", [[], "Casual", ["Sarcastic"], [7]])
def test_bad_tones_are_refused(tones):
    with pytest.raises(ConfigError):
        ToneValidator(tones)


def test_tone_values():
    names = ["Excited", "Professional", "Casual", "Friendly", "Formal", "Neutral"]
    assert [tone.value for tone in Tone] == names


@word_guards
@pytest.mark.parametrize("char", ["", "**"])
def test_a_mask_is_one_character(make, char):
    with pytest.raises(ValueError, match="one character"):
        make(["heck"]).mask("heck", char)


@pytest.mark.parametrize(
    ("text", "every", "some"),
    [
        ("fine", False, False),
        ("heck", True, False),
        ("darn", True, False),
        ("heck darn", True, True),
    ],
)
def test_combinations(text, every, some):
    parts = WordFilter(["heck"]), ProfanityFilter(["darn"])
    assert all_of(*parts).blocks(text) is every
    assert any_of(*parts).blocks(text) is some
    assert all_of(any_of(*parts), WordFilter([])).blocks(text) is some


@pytest.mark.parametrize("combine", [all_of, any_of])
def test_only_guards_combine(combine):
    with pytest.raises(ConfigError):
        combine(WordFilter(["heck"]), "darn")


def test_eight_threads_share_one_guard(guard):
    texts = [CLEAN, BLOCKED, "word " * 20_000 + CLEAN, "word " * 20_000 + BLOCKED] * 10
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: [guard.blocks(text) for text in texts], range(8)))
    assert answers == [[False, True] * 20] * 8


@pytest.mark.parametrize(
    "data",
    [
        "heck\n#tag\nsea salt\ncafé".encode(),
        "\ufeffheck\r\n\r\n  #tag\t\r\nsea salt\xa0\r\ncafé\r\n \r\n".encode(),
        "heck\r#tag\rsea salt\rcafé\r".encode(),
    ],
    ids=["clean", "windows", "old mac"],
)
def test_read_words(tmp_path, data):
    path = tmp_path / "words.txt"
    path.write_bytes(data)
    assert list(read_words(path)) == ["heck", "#tag", "sea salt", "café"]


def test_the_environment_forces_a_backend(backend):
    forced = python("import wordgate; print(wordgate.backend())", WORDGATE_ISA=backend)
    assert forced.stdout.strip() == backend == wordgate.backend()


def test_a_backend_that_the_processor_lacks_is_an_error():
    from wordgate._core.base import kernels

    absent = "avx2" if "neon" in kernels.available() else "neon"
    for name in (absent, "sse9"):
        failed = python("import wordgate; wordgate.backend()", WORDGATE_ISA=name)
        assert failed.returncode != 0
        assert name in failed.stderr.splitlines()[-1]


def test_building_a_guard_imports_no_third_party_package():
    loaded = python("import sys, wordgate; wordgate.WordFilter(['é']); print(*sys.modules)")
    heavy = {"numpy", "yaml", "jiter", "click", "regex", "unicodedata2", "ahocorasick", "asyncio"}
    assert "wordgate" in loaded.stdout.split()
    assert heavy.isdisjoint(loaded.stdout.split())
