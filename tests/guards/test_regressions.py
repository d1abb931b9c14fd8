"""Faults that were found once, each kept with its right result."""

import pickle
from enum import Enum

import numpy as np
import pytest

from wordgate import ConfigError, KeywordFilter, Policy, ProfanityFilter, WordFilter, all_of, any_of


class Word(str, Enum):
    MILD = "heck"
    ACCENTED = "café"


@pytest.mark.parametrize("kind", [WordFilter, ProfanityFilter, KeywordFilter])
@pytest.mark.parametrize("words", [np.array(["heck", "café"]), Word], ids=["numpy", "enum"])
def test_entries_may_be_of_a_subclass_of_str(kind, words):
    found = kind(words).find("a heck café")
    assert found == [("heck", 2, 6), ("café", 7, 11)]
    assert {type(match.entry) for match in found} == {str}


def test_allowed_phrases_may_be_of_a_subclass_of_str():
    guard = KeywordFilter(["heck"], allow=np.array(["heck cattle"]))
    assert guard.find("heck cattle, heck") == [("heck", 13, 17)]


def test_combinations_nest_to_a_limit_and_never_overflow_the_stack():
    guard = WordFilter(["heck"])
    for combine in [all_of, any_of] * 32:
        guard = combine(guard)
    assert not pickle.loads(pickle.dumps(guard)).validate("oh heck")
    with pytest.raises(ConfigError, match="limit of 64 nested"):
        all_of(guard)


@pytest.mark.parametrize("kind", [WordFilter, ProfanityFilter])
@pytest.mark.parametrize("text", ["heck\ndarn\n", "heck\r\ndarn\r\ndrat"])
def test_the_lines_of_a_file_are_refused(kind, text):
    with pytest.raises(ConfigError, match=r"line breaks.*read_words"):
        kind(text.splitlines(keepends=True))


def test_entries_that_are_meant_to_end_in_line_breaks_are_kept():
    turns = ["User:\n", "Model:\n"]
    guard = pickle.loads(pickle.dumps(WordFilter(tuple(turns))))
    assert guard.blocks("User:\nhello") and not guard.blocks("User: hello")
    assert WordFilter(["heck", "User:\n"]).blocks("User:\n")
    rule = {"name": "word-filter", "stage": "before_request", "config": {"blocked_words": turns}}
    assert Policy.from_dict({"plugins": [rule]}).check_request({"prompt": "User:\n"}).status == 400
