"""The five promises of a stream, with texts cut at every point."""

import pytest
from guard_cases import WORD_OPTIONS, lists_and_texts, twins
from hypothesis import given
from hypothesis import strategies as st

from wordgate import ProfanityFilter, ToneValidator, ValidationError, WordFilter, all_of, any_of
from wordgate.reference import folds
from wordgate.reference.spellings import spellings

MAX_HELD = 16 * 2**20


def cuttings(text):
    """The text cut once at each point, and in equal pieces of a few sizes."""
    yield from ([text[:at], text[at:]] for at in range(len(text) + 1))
    for size in (1, 2, 3, 7):
        yield [text[at : at + size] for at in range(0, len(text), size)]


def run(guard, chunks):
    """What the stream released, and whether it raised."""
    stream, released = guard.stream(), ""
    try:
        for chunk in chunks:
            released += stream.feed(chunk)
        return released + stream.close(), False
    except ValidationError:
        for again in (lambda: stream.feed(""), lambda: stream.feed(" fine "), stream.close):
            with pytest.raises(ValidationError):
                again()
        return released, True


def assert_never_leaks(guard, oracles, text):
    starts = [found.start for oracle in oracles for found in oracle.occurrences(text)]
    for chunks in cuttings(text):
        released, raised = run(guard, chunks)
        assert raised is bool(starts), chunks
        if raised:
            assert text[: min(starts)].startswith(released), chunks
        else:
            assert released == text, chunks


def assert_holds_no_more_than_needed(guard, text, fold, could_match_from):
    stream, released = guard.stream(), 0
    for end in range(1, len(text) + 1):
        try:
            released += len(stream.feed(text[end - 1]))
        except ValidationError:
            return
        folded, origin = folds.fold_text(text[:end], fold), folds.origins(text[:end], fold)
        live = [origin[at] for at in range(len(folded)) if could_match_from(folded, at)]
        assert released == min(live, default=end), text[:end]
        assert stream.held == end - released
        assert stream.blocks_if_closed() is guard.blocks(text[:end])


@given(lists_and_texts(12), st.sampled_from(WORD_OPTIONS))
def test_word_filter_never_leaks(backend, case, options):
    guard, oracle = twins("WordFilter", case[0], **options)
    assert_never_leaks(guard, [oracle], case[1])


@given(lists_and_texts(12), st.booleans())
def test_profanity_filter_never_leaks(backend, case, case_sensitive):
    guard, oracle = twins("ProfanityFilter", case[0], case_sensitive=case_sensitive)
    assert_never_leaks(guard, [oracle], case[1])


@given(lists_and_texts(12))
def test_all_of_never_leaks(case):
    entries, text = case
    words, words_oracle = twins("WordFilter", entries[1:])
    tokens, tokens_oracle = twins("ProfanityFilter", entries[:1])
    assert_never_leaks(all_of(words, tokens), [words_oracle, tokens_oracle], text)
    assert_never_leaks(all_of(tokens, all_of(words)), [words_oracle, tokens_oracle], text)


@given(lists_and_texts())
def test_word_filter_holds_only_the_start_of_an_entry(case):
    entries, text = case
    targets = [each for entry in entries for each in spellings(entry, folds.caseless)]

    def could_match_from(folded, at):
        return any(target.startswith(folded[at:]) for target in targets)

    assert_holds_no_more_than_needed(WordFilter(entries), text, folds.caseless, could_match_from)


@given(lists_and_texts())
def test_profanity_filter_holds_only_the_start_of_an_entry(case):
    guard, oracle = twins("ProfanityFilter", case[0])
    spaces = set(" \t\n\v\f\r")
    targets = [word for word in oracle.words if spaces.isdisjoint(word)]

    def could_match_from(folded, at):
        starts_token = at == 0 or folded[at - 1] in spaces
        return starts_token and any(target.startswith(folded[at:]) for target in targets)

    assert_holds_no_more_than_needed(guard, case[1], folds.unmarked_caseless, could_match_from)


@pytest.mark.parametrize(
    "guard",
    [
        ToneValidator.professional_only(),
        any_of(WordFilter(["heck"]), WordFilter(["darn"])),
        all_of(WordFilter(["heck"]), ToneValidator.professional_only()),
    ],
    ids=["tone", "any_of", "all_of with tone"],
)
@pytest.mark.parametrize("text", ["", "Please do.", "Please do!", "heck, please", "heck darn"])
def test_guards_that_need_the_whole_text_release_none_of_a_blocked_one(guard, text):
    for chunks in cuttings(text):
        assert run(guard, chunks) == (("", True) if guard.blocks(text) else (text, False))


@pytest.mark.parametrize("make", [WordFilter, ProfanityFilter])
def test_long_chunks_cut_inside_a_word(backend, make):
    guard = make(["badword"])
    for length in [*range(0, 140), *range(4080, 4110)]:
        lead = "—" * length + " "
        assert run(guard, [lead + "bad", "word here"]) == (lead, True)
        assert run(guard, [lead + "bad", "ge" + lead]) == (f"{lead}badge{lead}", False)


def test_a_chunk_boundary_is_not_a_token_boundary():
    assert run(ProfanityFilter(["hell"]), ["hell", "o"]) == ("hello", False)
    assert run(ProfanityFilter(["hell"]), ["s", "hell"]) == ("shell", False)


def test_clean_chunks_come_straight_back():
    stream = WordFilter(["badword"]).stream()
    chunks = [f"chunk {number} " for number in range(12)]
    assert [stream.feed(chunk) for chunk in chunks] == chunks
    assert stream.close() == ""


def test_streams_of_one_guard_are_independent():
    guard = WordFilter(["badword"])
    first, second = guard.stream(), guard.stream()
    assert first.feed("bad") == ""
    assert second.feed("word") == "word"
    assert first.close() == "bad"


def test_the_error_is_the_guards_own():
    guard = ProfanityFilter()
    with pytest.raises(ValidationError) as caught:
        guard.stream().feed("badword ")
    assert caught.value.detail == guard.validate("badword").error.detail


@pytest.mark.parametrize(
    "guard", [WordFilter(["badword"]), ProfanityFilter(), ToneValidator.allow_all()], ids=repr
)
def test_a_long_hold_is_not_read_again_for_each_chunk(guard):
    """Quadratic work would be 10**11 steps here."""
    chunks = ["bad", *["\u200b" * 20] * 100_000, "ge"]
    stream = guard.stream()
    assert "".join(map(stream.feed, chunks)) + stream.close() == "".join(chunks)


@pytest.mark.parametrize(
    "guard", [WordFilter(["badword"]), ToneValidator.professional_only()], ids=repr
)
def test_holding_past_the_limit_is_an_error_but_no_verdict(guard):
    stream = guard.stream()
    stream.feed("b" + "\xad" * (MAX_HELD - 1))
    with pytest.raises(ValueError, match="16") as caught:
        stream.feed("\xad")
    assert not isinstance(caught.value, ValidationError)


def test_released_text_does_not_count_towards_the_limit():
    chunk = "x" * (MAX_HELD + 1)
    assert WordFilter(["badword"]).stream().feed(chunk) == chunk


@pytest.mark.parametrize("chunk", [b"text", None, 1])
def test_a_chunk_must_be_text(chunk):
    with pytest.raises(TypeError):
        WordFilter(["badword"]).stream().feed(chunk)
