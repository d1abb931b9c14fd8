"""Entries with categories, through every word guard."""

import copy
import pickle

import pytest

from wordgate import ConfigError, Entry, KeywordFilter, ProfanityFilter, WordFilter, all_of


def test_an_entry_is_its_text():
    entry = Entry("heck", category="mild")
    assert (entry, hash(entry), entry.category) == ("heck", hash("heck"), "mild")
    assert Entry("heck").category is None
    assert copy.deepcopy(entry).category == "mild"
    with pytest.raises(AttributeError):
        entry.category = "slur"


@pytest.mark.parametrize("arguments", [(7,), (b"heck",), ("heck", 7)])
def test_text_and_category_are_strings(arguments):
    with pytest.raises(ConfigError, match="must be a string"):
        Entry(*arguments)


@pytest.mark.parametrize("kind", [WordFilter, ProfanityFilter, KeywordFilter])
@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_match_gives_the_category_back_also_after_pickling(kind, protocol):
    built = kind([Entry("heck", "mild"), "darn", Entry("Café", "place")])
    (unpickled,) = pickle.loads(pickle.dumps(all_of(built), protocol)).guards
    for guard in (built, unpickled):
        matches = guard.find("heck darn café")
        assert matches == [("heck", 0, 4), ("darn", 5, 9), ("Café", 10, 14)]
        assert [match.category for match in matches] == ["mild", None, "place"]
