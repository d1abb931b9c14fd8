"""Lists and categories in a policy, in `wordgate validate` and in `wordgate scan`."""

import json
import pickle
from pathlib import Path

import pytest
from click.testing import CliRunner

from wordgate import ConfigError, Entry, Policy
from wordgate.cli import main
from wordgate.lists import builtin

FILES = {
    "data/en.txt": "[profanity]\ndrat\n[slur]\ngosh\n[mild]\nshucks\n[allow]\ndrat it",
    "terms.csv": "word,category\nheck,Mild\nAcme,rival\nsecret,\n",
    "two.csv": "de,fr\nMist,café\n",
    "allow.txt": "secret santa\n",
    "empty.txt": "# nothing yet\n",
    "invisible.txt": "heck\n\n\u200b\ndarn\n",
    "odd.txt": "heck*\n\\bdarn\\b\nA*\nc++\n[INST]\nf**k\nwhy? no\nd[a4]rn\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(builtin, "DATA_FOLDER", "data")
    Path("data").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text, "cp1252" if name == "two.csv" else "utf-8")


def saved(config, name="keyword-filter"):
    rule = f"{{name: {name}, stage: before_request, config: {{{config}}}}}"
    Path("policy.yaml").write_text(f"plugins: [{rule}]")
    return "policy.yaml"


def guard(config, name="keyword-filter", **options):
    return Policy.load(saved(config, name), **options).config.rules[0].guard


def run(arguments, stdin=""):
    return CliRunner().invoke(main, arguments.split(), input=stdin, catch_exceptions=False)


@pytest.mark.parametrize(
    ("config", "options", "entries"),
    [
        ("builtin: [en]", "--builtin en", "gosh drat"),
        ("builtin: en, categories: mild", "--builtin en --category mild", "shucks"),
        (
            "builtin: [en], words_file: terms.csv",
            "--builtin en --words terms.csv",
            "heck Acme secret gosh drat",
        ),
        (
            "builtin: [en], words_file: terms.csv, categories: [mild, slur]",
            "--builtin en --words terms.csv --category mild --category slur",
            "heck secret gosh shucks",
        ),
        (
            "builtin: [en], words_file: terms.csv, categories: [Rival]",
            "--builtin en --words terms.csv --category Rival",
            "Acme secret",
        ),
        (
            "words_file: [{path: two.csv, column: fr, encoding: cp1252}]",
            "--words two.csv --words-column fr --words-encoding cp1252",
            "café",
        ),
        (
            "words_file: [terms.csv, {path: allow.txt}], categories: [rival]",
            "--words terms.csv --words allow.txt --category rival",
            "Acme secret secret santa",
        ),
    ],
)
def test_a_policy_and_scan_choose_the_same_entries(config, options, entries):
    assert " ".join(guard(config).entries) == entries
    text = "heck\nAcme\nsecret\ngosh\ndrat\nshucks\ncafé\nMist"
    found = run(f"scan --json {options}", text).stdout.splitlines()
    assert {json.loads(row)["entry"] for row in found} == set(entries.split()) - {"santa"}


def test_allow_files_add_to_the_built_in_phrases():
    built = guard("builtin: [en], words: [secret], allow_file: allow.txt, allow: [oh gosh]")
    assert not built.blocks("secret santa, drat it, oh gosh")
    result = run("scan --builtin en --word secret --allow-file allow.txt", "secret santa\nsecret")
    assert result.stdout == "<stdin>:2:1: secret\n"


def test_the_category_is_reported():
    assert run("scan --words terms.csv", "heck").stdout == "<stdin>:1:1: heck (Mild)\n"
    assert json.loads(run("scan --json --builtin en", "g0sh").stdout)["category"] == "slur"
    replayed = run(f"scan --json --config {saved('builtin: [en]')}", '{"prompt": "gosh"}')
    assert json.loads(replayed.stdout)["category"] == "slur"
    config = {"blocked_words": [Entry("heck", "mild")]}
    policy = Policy.from_dict(
        {"plugins": [{"name": "word-filter", "stage": "before_request", "config": config}]}
    )
    assert policy.inspect_request({"prompt": "heck"}).findings[0].category == "mild"


def test_a_config_with_files_pickles():
    config = Policy.load(saved("words_file: [allow.txt, terms.csv], categories: mild")).config
    assert pickle.loads(pickle.dumps(config)).rules[0].guard.entries[1].category == "Mild"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("builtin: [xx]", "unknown language 'xx'; choose from en"),
        ("builtin: [xx], words_file: terms.csv, categories: rival", "unknown language"),
        ("builtin: ", "builtin: nothing is named"),
        ("builtin: [en], categories: []", "categories: nothing is named"),
        ("words_file: terms.csv, categories: [rivals]", "profanity, slur, mild, insult, rival$"),
        ("words: [], categories: [slur]", "no entry is in the categories"),
        ("words: ", r"words: no value.*\[\]"),
        ("words_file: []", "no file is named"),
        ("words_file: empty.txt", "words_file: empty.txt: the word list is empty"),
        ("words: [a], allow_file: [allow.txt, gone.txt]", r"allow_file\[1\]: cannot read"),
        ("words_file: {path: two.csv, colum: fr}", "did you mean column"),
        ("words_file: {column: fr}", "words_file.path: expected text"),
        ("words_file: two.csv", "two.csv:2: .*words_file: {path: FILE, encoding: cp1252}"),
        ("words: [a], words_file: [terms.csv, invisible.txt]", "invisible.txt:3 is empty"),
        ("words: [a], allow: [b], allow_file: invisible.txt", "invisible.txt:3 is empty"),
    ],
)
def test_a_mistake_in_a_policy(config, message):
    with pytest.raises(ConfigError, match=f"^policy.yaml: .*{message}"):
        guard(config)


def test_a_key_with_no_value_is_harmless_beside_a_file():
    assert guard("words: , words_file: allow.txt").entries == ("secret santa",)


def test_lenient_names_the_line_that_it_drops(caplog):
    built = guard("words_file: invisible.txt, builtin: [en]", "word-filter", lenient=True)
    assert built.entries == ("heck", "darn")
    assert "invisible.txt:3" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--builtin xx", "choose from en"),
        ("--builtin en --guard word", "--builtin does not go with --guard word-filter"),
        ("--word a --allow-file allow.txt", "use --guard keyword-filter"),
        ("--guard tone --tone casual --category mild", "--category does not go"),
        ("--builtin en --config policy.yaml", "--builtin does not go with --config"),
        ("--word a --words-column fr", "only with --words"),
        ("--word a --words invisible.txt", "invisible.txt:3 is empty"),
    ],
)
def test_a_mistake_in_scan(options, message):
    result = run(f"scan {options}")
    assert result.exit_code == 2
    assert message in result.stderr


def test_validate_counts_by_file_and_category():
    policy = saved("builtin: [en], words_file: [terms.csv, odd.txt], allow_file: allow.txt")
    assert run(f"validate {policy}").stdout.splitlines()[2:-1] == [
        "    terms.csv: 3 entries (Mild 1, rival 1, no category 1)",
        "    odd.txt: 8 entries, 1 wildcard",
        "    builtin en: 2 entries (slur 1, profanity 1)",
        "    allow.txt: 1 allowed phrase",
        "    builtin en: 1 allowed phrase",
        "    warning: odd.txt:2 looks like a regular expression, but is matched as plain text",
        "    warning: odd.txt:8 looks like a regular expression, but is matched as plain text",
    ]


def test_validate_points_out_what_a_guard_cannot_match():
    shown = run(f"validate {saved('words_file: odd.txt', 'profanity-filter')}").stdout
    assert "odd.txt:1 looks like a wildcard, but profanity-filter has none" in shown
    assert shown.count("wildcard") == 1
    assert "odd.txt:7 has whitespace" in shown
