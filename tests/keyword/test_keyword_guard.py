"""KeywordFilter as a guard: its arguments, its streams, and what it shares with the others."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from keyword_lines import tags

from wordgate import ConfigError, KeywordFilter, ValidationError


@pytest.mark.parametrize("blank", ["", " \t", "\u200b", "\u0301", tags("heck")])
@pytest.mark.parametrize("name", ["words", "allow"])
def test_a_blank_entry_is_refused_with_its_place(name, blank):
    with pytest.raises(ConfigError, match=rf"^{name}\[1\] is empty or blank"):
        KeywordFilter(**{"words": ["heck"], name: ["darn", blank]})


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"words": "heck"}, "words must be a list of strings, not one string"),
        ({"allow": "oh heck"}, "allow must be a list of strings, not one string"),
        ({"allow": [7]}, r"allow\[0\] must be a string"),
        ({"allow": ["a" * 1025]}, "limit of 1,024 characters"),
        ({"disguises": "false"}, "disguises must be True or False"),
    ],
)
def test_bad_arguments_are_named(arguments, cause):
    with pytest.raises(ConfigError, match=cause):
        KeywordFilter(**{"words": ["heck"], **arguments})


def test_it_pickles_as_its_configuration_and_shows_no_entry():
    guard = KeywordFilter(iter(["heck"]), allow=iter(["heck yes"]), disguises=False)
    copy = pickle.loads(pickle.dumps(guard))
    assert (copy.entries, copy.allow, copy.disguises) == (("heck",), ("heck yes",), False)
    assert copy.blocks_many(["heck", "heck yes", "h3ck", None]).tolist() == [1, 0, 0, 0]
    assert "heck" not in repr(copy) + repr(copy.validate("heck").error)


def test_threads_share_one_guard():
    guard = KeywordFilter(["heck"])
    texts = ["a b c h3ll0 " * 4000 + ending for ending in ("h 3 c k", "ch3ck")] * 8
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(guard.blocks, texts)) == [True, False] * 8


@pytest.mark.parametrize(
    ("fed", "held"),
    [
        ("all is well. ", ""),
        ("all is well.", ""),
        ("what the he", "he"),
        ("what the hell", "hell"),
        ("what the hello ", ""),
        ("what the h e ", "h e "),
        ("just shut  ", "shut  "),
        ("just shut down ", ""),
        ("a secret san", "secret san"),
        ("这是一份机", "机"),
    ],
)
def test_a_stream_holds_only_what_is_in_progress(fed, held):
    guard = KeywordFilter(["hell", "shut up", "secret", "机密", "🙈"], allow=["secret santa"])
    stream = guard.stream()
    assert "".join(map(stream.feed, fed)) + held == fed


def test_a_chunk_boundary_is_no_word_boundary():
    stream = KeywordFilter(["hell"]).stream()
    assert stream.feed("hell") + stream.feed("o") + stream.close() == "hello"


@pytest.mark.parametrize("chunks", [["a bad", "word here"], ["a b 4 d w", " 0 r d"]])
def test_a_stream_releases_no_letter_of_a_word_that_was_cut(chunks):
    stream = KeywordFilter(["darn", "badword"]).stream()
    assert stream.feed(chunks[0]) == "a "
    with pytest.raises(ValidationError):
        stream.feed(chunks[1])
        stream.close()
    assert stream._first_match()[1] == "badword"


@pytest.mark.parametrize("flood", ["e", "\u0301", "\u200b", "*", "3"])
def test_no_flood_inside_a_word_hides_it(flood):
    guard, text = KeywordFilter(["heck"]), f"so he{flood * 200_000}ck"
    assert guard.find(text) == [("heck", 3, len(text))]
    stream = guard.stream()
    assert "".join(map(stream.feed, text)) == "so "
    assert stream.blocks_if_closed()


def test_many_attempts_at_once():
    entry = "a " * 500 + "b"
    text = "a " * 2000 + "b"
    assert KeywordFilter([entry]).find(text) == [(entry, 3000, 4001)]


@pytest.mark.parametrize("count", [10, 6000])
def test_spaced_chinese_in_a_list_of_any_length(count):
    guard = KeywordFilter([chr(0x4E00 + index) + "文件" for index in range(count)])
    assert guard.mask("是，丁 文 件，丁 - 文 - 件，丁 文 字") == "是，*****，*********，丁 文 字"
