"""The format of the built-in lists, and how languages and categories are chosen."""

import pickle
import re
from pathlib import Path

import pytest

from wordgate import ConfigError, KeywordFilter
from wordgate.lists import builtin
from wordgate.lists.builtin import CATEGORIES, builtin_entries, known_languages
from wordgate.lists.data_file import DataFile

FILES = {
    "en": """
        [profanity]
        *heck*
        drat{,s}  # a comment
        drats | innocent in de, nl
        [slur]
        gosh
        [mild]
        darn
        gosh
        [allow]
        check
        hecke | only with de
    """,
    "de": "[profanity]\nverflixt\ndarn\n[insult]\ndödel",
}


@pytest.fixture
def small_lists(tmp_path, monkeypatch):
    for language, text in FILES.items():
        (tmp_path / f"{language}.txt").write_text(text, "utf-8")
    monkeypatch.setattr(builtin, "DATA_FOLDER", tmp_path)


def chosen(*arguments):
    entries, allow = builtin_entries(*arguments)
    return " ".join(f"{entry}:{entry.category[0]}" for entry in entries), allow


@pytest.mark.parametrize(
    ("line", "forms"),
    [
        ("darn{,s,ed}", "darn darns darned"),
        ("{a,b}-{c,d{,e}}", "a-c a-d a-de b-c b-d b-de"),
        ("*darn<s>", "*darn *darns"),
        ("darn{ed,<er>}", "darned darner darners"),
        ("c#  # the language", "c#"),
    ],
)
def test_a_line_gives_its_forms(line, forms):
    file = DataFile("x", f"<s> = {{,s}}\n<er> = er<s>\n[mild]\n{line}", CATEGORIES)
    assert file.sections["mild"] == forms.split()


@pytest.mark.parametrize(
    "line",
    ["a{b", "a}", "a,b", "a<b>", "a<", "{,a}", "[rude]", "a | de", "a | only with de", "<s> = a"],
)
def test_a_mistake_is_named_with_its_line(line):
    with pytest.raises(ConfigError, match=r"^x:3: "):
        DataFile("x", f"<s> = {{,s}}\n[mild]\n{line}", CATEGORIES)


def test_the_example_of_the_format_parses():
    page = Path(builtin.DATA_FOLDER, "README.md").read_text("utf-8")
    file = DataFile("x", re.search(r"```text(.*?)```", page, re.DOTALL)[1], CATEGORIES)
    assert "gosh darnit" in file.sections["mild"]


def test_languages_and_categories(small_lists):
    assert chosen(["en"]) == ("gosh:s *heck*:p drat:p drats:p", ["check"])
    assert chosen(["EN"], ["mild"]) == ("darn:m gosh:m", ["check"])
    assert chosen(["en", "de"], CATEGORIES) == (
        "gosh:s *heck*:p drat:p verflixt:p darn:p dödel:i",
        ["check", "hecke"],
    )


def test_a_built_in_guard_pickles_as_its_entries(small_lists, tmp_path):
    stored = pickle.dumps(KeywordFilter.builtin("en", words=["zut"], allow=["oh drat"]))
    (tmp_path / "en.txt").unlink()
    guard = pickle.loads(stored)
    assert set(guard.entries) == {"zut", "gosh", "*heck*", "drat", "drats"}
    assert [match.category for match in guard.find("zut gosh oh drat")] == [None, "slur"]


def test_a_built_in_phrase_never_removes_a_word_of_the_user(small_lists):
    assert chosen(["en"], None, ["Check"])[1] == []


@pytest.mark.parametrize(
    ("languages", "categories", "message"),
    [
        (["../en"], None, "unknown language '../en'; choose from de, en"),
        ([], None, "no language is named; choose from de, en"),
        (["en"], ["slurs"], "choose from profanity, slur, mild, insult"),
        (["en"], [], "no category"),
        (["en"], "slur", "in a list"),
    ],
)
def test_an_unknown_name_lists_the_known_ones(small_lists, languages, categories, message):
    with pytest.raises(ConfigError, match=message):
        builtin_entries(languages, categories)


@pytest.mark.parametrize("language", known_languages())
def test_each_built_in_list_loads(language):
    entries, _ = builtin_entries([language], CATEGORIES)
    assert entries
