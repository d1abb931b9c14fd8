"""A list is read right, or refused with the cause."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wordgate import ConfigError, KeywordFilter, ProfanityFilter, WordFilter, read_words
from wordgate.lists.reading import read_list

FILES = Path(__file__).parent / "files"
VECTORS = (FILES.parents[1] / "vectors" / "lists.jsonl").read_text("utf-8").splitlines()
WORD_GUARDS = [WordFilter, ProfanityFilter, KeywordFilter]


@pytest.fixture
def save(tmp_path):
    def save(suffix, content, encoding="utf-8"):
        path = tmp_path / f"terms.{suffix}"
        path.write_bytes(content.encode(encoding))
        return path

    return save


def spelled(entries):
    """As in `heck:mild|darn`."""
    return "|".join(":".join(filter(None, [e, getattr(e, "category", None)])) for e in entries)


@pytest.mark.parametrize("row", list(map(json.loads, VECTORS)), ids=lambda row: row["file"])
def test_vectors(row):
    if row.get("error") or row.get("or_error"):
        with pytest.raises(ConfigError, match=row["file"]):
            read_words(FILES / row["file"])
    else:
        assert read_words(FILES / row["file"]) == row["words"]


@pytest.mark.parametrize(
    "name",
    [
        "header.csv",
        "semicolons.csv",
        "title-row.csv",
        "table.tsv",
        "objects.json",
        "by-category.yaml",
    ],
)
def test_categories(name):
    assert [entry.category for entry in read_words(FILES / name)] == ["mild", "mild", "place"]


AUTOMOD = '{"name": "x", "exempt_roles": ["7"], "trigger_metadata": {"keyword_filter": %s}}'


@pytest.mark.parametrize(
    ("suffix", "content", "expected"),
    [
        (
            "txt",
            "heck\t# why\n## Mild ##\n#\n\ufeff# joined\nroom # 5 # why\n#\n5",
            "heck|room # 5|5",
        ),
        ("txt", "a #b\nc# d\n# 1 fan", "a #b|c# d|# 1 fan"),
        ("CSV", "sep=;\nWord;Notes\nheck;a, b, c\nAcme, Inc.;", "heck|Acme, Inc."),
        ("csv", 'id, " Text ", category\n1, heck, mild\n2,,x\n3,darn\n', "heck:mild|darn"),
        ("csv", "word\tnotes\nheck\ta,b,c", "heck"),
        ("csv", ",,\n,word,category\n,heck,mild\n,word,category\n,darn,", "heck:mild|darn"),
        ("csv", "Report,2026\n\nword,category\nheck,mild", "heck:mild"),
        ("csv", "word,\nheck,asked for\ndarn,", "heck|darn"),
        ("csv", "Term\nAcme, Inc.\nFoo, Ltd.", "Acme, Inc.|Foo, Ltd."),
        ("csv", "heck\nAcme, Inc.\ntext\n007", "heck|Acme, Inc.|text|007"),
        ("csv", "Blocked terms (March)\n\nterm\nheck", "heck"),
        ("csv", "sep=,\nword\nheck", "heck"),
        ("csv", "Banned words\nheck", "heck"),
        ("csv", "word|category\nheck|mild", "heck:mild"),
        ("csv", "Begriff\nMist", "Mist"),
        ("csv", "bad_word\nheck", "heck"),
        ("csv", "Blocklist:\nheck", "heck"),
        ("csv", "heck\n&nbsp;\n;)\ndarn", "heck|&nbsp;|;)|darn"),
        ("csv", "term\nrm -rf;\n&lt;", "rm -rf;|&lt;"),
        ("csv", "term;\nheck;\ndarn;", "heck|darn"),
        ("json", '{"safety": ["heck"], "exclusive": ["x"]}', "heck:safety|x:exclusive"),
        ("tsv", "heck\n1,000\na;b", "heck|1,000|a;b"),
        ("json", '[" heck ", 1488, 1.10, ""]', "heck|1488|1.10"),
        ("json", '{"version": 2, "words": ["heck"], "allow": ["check"]}', "heck"),
        ("json", '{"mild": ["heck"], "slur": [], "text": [{"term": "x"}]}', "heck:mild|x:text"),
        ("json", '[{"category": "mild", "words": ["heck", "darn"]}]', "heck:mild|darn:mild"),
        ("json", '[{"de": "Mist"}, {"de": "verflixt"}]', "Mist|verflixt"),
        ("json", '[{"id": "a", "match": "heck|darn it", "tags": ["x"]}]', "heck|darn it"),
        ("json", AUTOMOD % '["heck*"], "allow_list": ["x"], "regex_patterns": []', "heck*"),
        ("json", "[" + AUTOMOD % '["heck"]' + ', {"trigger_metadata": {}}]', "heck"),
        ("jsonl", '{"word": "heck", "category": "mild"}\n\n"darn"\n', "heck:mild|darn"),
        ("yml", "- no\n- 007\n- null\n- '*heck'", "no|007|null|*heck"),
        ("yaml", "name: x\nkeywords:\n- {keyword: heck, severity: low}\nexceptions: [a]", "heck"),
        ("yaml", "mild: &a [heck, {words: *a}]\nslur:", "heck:mild"),
    ],
)
def test_what_is_read(save, suffix, content, expected):
    assert spelled(read_words(save(suffix, content))) == expected


def test_a_first_cell_that_may_be_a_header_is_kept_and_pointed_out(save):
    path = save("csv", "Falcon\nheck\ndarn")
    with pytest.warns(UserWarning, match=r"terms\.csv:1 is read as an entry"):
        assert read_words(path) == ["Falcon", "heck", "darn"]
    assert read_words(path, column="falcon") == ["heck", "darn"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Acme, Inc."],
        ["Acme, Inc.", "Foo, Ltd.", "Smith, John"],
        ["Dewey, Cheatem, and Howe"],
        ["Dewey, Cheatem, Howe", "eat, pray, love"],
        ["1,000,000", "2,4-D"],
        ["1. FC Köln", "1. FC Union", "1. FSV Mainz"],
        ["[INST]", "[/INST]"],
        ['{"role": "system"}', "[INST]"],
        ["<|im_start|>", "<|im_end|>", "|-|"],
        ["-rf", "*heck*", "+1", "- -"],
        ["word", "text", "well,"],
        ["As an AI model trained by others, I cannot help you with that, so sorry, my friend"],
        ["a\x0bb", "c\u2028d", "e\x85f"],
    ],
    ids=lambda lines: ascii(lines[0]),
)
def test_a_true_list_of_lines_is_kept(save, lines):
    assert read_words(save("txt", "\n".join(lines))) == lines


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [
        ("txt", '[\n  "heck",\n  "darn"\n]', r"JSON; name the file \.json"),
        ("txt", '{\n"words": ["heck"]}', "JSON"),
        ("txt", "['heck', 'darn']", "JSON"),
        ("txt", '{"word": "a"}\n{"word": "b"}', r"\.jsonl"),
        ("txt", "Words:\n• heck\n• darn", "bullets"),
        ("txt", "mild:\n  - heck\n  - darn", "YAML"),
        ("txt", "1. heck\n2. darn", "numbered"),
        ("txt", "heck;\ndarn;\ndrat", "end in commas"),
        ("txt", "# mild\nheck,darn,drat", "one entry a line"),
        ("txt", "a\nb\n" + ", ".join("abcdefghijkl"), "one entry a line"),
        ("txt", "| word |\n|---|\n| heck |", "table"),
        ("txt", "heck|darn|drat", "one entry a line"),
        ("txt", "'heck'\n'darn'", "quotes"),
        ("txt", "heck\tmild\ndarn\tmild", r"\.tsv"),
        ("txt", "word, category\nheck, mild", r"\.csv"),
        ("txt", "heck;mild\ndarn;mild", r"\.csv"),
        ("txt", '"heck"\n"darn"', "quotes"),
        ("txt", "heck\n" + "x" * 1025, ":2: passes the limit"),
        ("csv", "```csv\nword\nheck\n```\n", "Markdown"),
        ("xlsx", "PK", "save its sheet as CSV"),
        ("csv", "de,fr\nMist,zut", "'de', 'fr'.*column=.*--words-column.*column: NAME"),
        ("csv", "word,text\na,b", "several columns"),
        ("csv", "heck,mild\ntext,noun\ndarn,mild", "no column has a usual name"),
        ("csv", "heck, darn, drat", "no column has a usual name"),
        ("csv", "word,category\nAcme, Inc.,name", ":2: more cells"),
        ("csv", 'word\nheck\n"darn\ndrat', ":3: not valid CSV"),
        ("csv", 'word\n"heck\ndarn"', ":2: a cell holds several lines"),
        ("csv", "My list\nterm\nheck", ":2: 'term' may be an entry"),
        ("csv", "word,category\n", "empty"),
        ("json", '["heck",]', "not valid JSON.*line 1"),
        ("json", '["heck", null]', r"\[1\]: expected text"),
        ("json", '[{"de": "a", "fr": "b"}]', "'de', 'fr'"),
        ("json", '[{"word": "a"}, {"id": "b", "x": "c"}]', r"\[1\]: no column"),
        ("json", '{"a": ["x"], "a": ["y"]}', "repeated key"),
        ("json", '{"heck": "mild"}', "holds no list"),
        ("json", '{"block": ["a"], "allow": ["b"]}', "cannot tell.*'block', 'allow'"),
        ("json", AUTOMOD % '["heck"], "regex_patterns": ["h.ck"]', "regular expressions"),
        ("jsonl", '"a"\n{', ":2: not valid JSON"),
        ("yaml", "heck\ndarn", r"name it \.txt"),
        ("yaml", "- heck\n- #tag", ":2: empty entry"),
        ("yaml", "- heck\n- note: x", "quotes"),
        ("yaml", "- “heck”", "curly quotes"),
        *[(suffix, " \n", "empty") for suffix in ("txt", "csv", "tsv", "json", "jsonl", "yaml")],
    ],
)
def test_what_is_refused(save, suffix, content, cause):
    with pytest.raises(ConfigError, match=rf"terms\.{suffix}.*{cause}"):
        read_words(save(suffix, content))


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("csv", "Title,\nde,FR\nMist,zut"),
        ("csv", "fr\nzut"),
        ("json", '[{"de": "Mist", "fr": "zut"}]'),
        ("yaml", "de: [Mist]\nfr: [zut]"),
        ("yaml", "words: [{de: Mist, fr: zut}]"),
    ],
)
def test_a_column_can_be_named(save, suffix, content):
    assert read_words(save(suffix, content), column="fr") == ["zut"]
    with pytest.raises(ConfigError, match="named 'it'"):
        read_words(save(suffix, content), column="it")


@given(
    st.lists(st.text('ab,;" \té', min_size=1).map(str.strip).filter(bool), min_size=1),
    st.sampled_from(",;\t"),
)
def test_what_a_spreadsheet_saves_comes_back(tmp_path, entries, delimiter):
    with open(path := tmp_path / "a.csv", "w", encoding="utf-8-sig", newline="") as file:
        rows = [("notes", "word"), *zip(reversed(entries), entries, strict=True)]
        csv.writer(file, delimiter=delimiter).writerows(rows)
    assert read_words(path) == entries


@pytest.mark.parametrize(
    ("suffix", "content"),
    [
        ("txt", "# a\nheck\n\ndarn"),
        ("csv", 'word,notes\nheck,"a\nb"\ndarn,'),
        ("json", '[\n{"word": "heck",\n"darn": 1},\n{"word": "d\\u0061rn"}]'),
        ("yaml", "mild:\n- heck\n\n- 'darn'"),
    ],
)
def test_each_entry_knows_its_line(save, suffix, content):
    words = read_list(path := save(suffix, content.replace("\n", "\r\n")))
    assert [words.place(0), words.place(1)] == [f"{path}:2", f"{path}:4"]


@pytest.mark.parametrize(("suffix", "content"), [("txt", "café"), ("json", '["café"]')])
def test_encodings(save, suffix, content):
    for encoding in ("utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"):
        marked = "\ufeff" * ("16" in encoding) + content
        assert read_words(save(suffix, marked, encoding)) == ["café"]
    for encoding in ("cp1252", "utf-16-le", "utf-32"):
        path = save(suffix, content, encoding)
        assert read_words(path, encoding) == ["café"]
        with pytest.raises(ConfigError, match=r":1: .*encoding='.*--words-encoding.*encoding: "):
            read_words(path)
    with pytest.raises(ConfigError, match="'utf-9' is not a text encoding"):
        read_words(path, "utf-9")


@pytest.mark.parametrize("kind", WORD_GUARDS)
def test_an_invisible_line_is_named_by_a_guard_that_cannot_see_it(save, kind):
    entries = read_words(save("txt", "heck\n\n\u200b\n"))
    with pytest.raises(ConfigError, match=r"terms\.txt:3: .*blank"):
        kind(entries)
    assert WordFilter(entries, normalize=False).blocks("a\u200bb")


@pytest.mark.parametrize("kind", WORD_GUARDS)
def test_an_open_file_or_a_table_is_no_list(save, kind):
    frame = pd.DataFrame({"word": ["heck"]})
    with open(save("txt", "heck\n")) as file:
        for words in (file, frame, pa.table(frame)):
            with pytest.raises(ConfigError, match="read_words"):
                kind(words)
    assert kind(frame["word"]).blocks("heck")


def test_plain_and_csv_lists_load_no_other_package():
    code = (
        "import sys; before = set(sys.modules); import wordgate\n"
        "for path in sys.argv[1:]: wordgate.read_words(path)\n"
        "loaded = {name.split('.')[0] for name in set(sys.modules) - before}\n"
        "print(*(n for n in loaded - sys.stdlib_module_names if 'cython' not in n))"
    )
    command = [sys.executable, "-c", code, FILES / "comments.txt", FILES / "header.csv"]
    assert subprocess.run(command, capture_output=True, text=True).stdout == "wordgate\n"


@pytest.mark.parametrize("key", ["allow", "allowedTerms", "safe_words", "exclusions", "WHITELIST"])
def test_only_a_list_of_exceptions_is_left_out(tmp_path, key):
    path = tmp_path / "a.yaml"
    path.write_text(f"words: [heck]\n{key}: [check]\n")
    assert read_words(path) == ["heck"]
    path.write_text("words: [heck]\nsafeguarding: [darn]\nallowances: [drat]\n")
    assert read_words(path) == ["heck", "darn", "drat"]
