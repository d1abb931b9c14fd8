"""`wordgate scan` on records: JSON by string, CSV by cell, and what is printed of them."""

import base64
import csv
import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanning import assert_fails, scan, write

from wordgate import WordFilter
from wordgate.cli import reading

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
HECK = ["--guard", "keyword", "--word", "heck"]


def rows(*arguments, stdin=None):
    return [json.loads(row) for row in scan("--json", *arguments, stdin=stdin).stdout.splitlines()]


@pytest.mark.parametrize("name", ["-", "app.log", "a.csv", "a.json"])
def test_jsonl_is_found_out_by_its_content(name):
    text = '{"a": "fine"}\n{"heck": "x\\nheck", "b": ["Stra\\u00dfe"]}\n'
    found = rows(*HECK, "--word", "straße", name if name == "-" else write(name, text), stdin=text)
    assert [(row["line"], row["text"], row["field"]) for row in found] == [
        (2, "heck", "heck"),
        (2, "heck", "heck"),
        (2, "Straße", "b[0]"),
    ]


def test_a_log_may_mix_records_and_text():
    result = scan(*HECK, stdin='{"a": 1}\n[error] oh heck\n{"a": "heck"}\n')
    assert (result.exit_code, result.stdout) == (1, "<stdin>:2:12: heck\n<stdin>:3:8: heck\n")


@pytest.mark.parametrize("indent", [None, 2])
def test_mask_leaves_keys_alone_and_says_so(indent):
    result = scan(*HECK, "--mask", stdin=json.dumps({"heck": "heck"}, indent=indent))
    assert result.stdout == json.dumps({"heck": "****"}, indent=indent)
    assert result.stderr == "2 matches in 1 file; 1 left unmasked in JSON keys\n"


@given(st.lists(st.sampled_from([json.dumps, ascii]), min_size=1, max_size=4))
def test_escapes_hide_nothing(encoders):
    def encoded(text):
        for encode in encoders:
            text = encode({"text": text})
        return text

    options = ["--guard", "keyword", "--word", "блин"]
    assert [row["text"] for row in rows(*options, stdin=encoded("ну\nблин"))] == ["блин"]
    assert scan(*options, "--mask", stdin=encoded("ну\nблин")).stdout == encoded("ну\n****")


SPELLINGS = ["heck", r"h\u0065c\u006B", "some plain text", " ", "é", "я", "😀", r"\n", r"\"", r"\/"]
SPELLINGS += [r"\u00e9", r"\u044f", r"\ud83d", r"\uDE00"]


@given(st.lists(st.sampled_from(SPELLINGS), max_size=12))
def test_a_string_is_read_as_json_reads_it(pieces):
    line = f'["{"".join(pieces)}"]'
    guard, options = WordFilter(["heck", "я", "😀"]), ["--word=heck", "--word=я", "--word=😀"]
    masked = scan(*options, "--format", "jsonl", "--mask", stdin=line).stdout
    assert json.loads(masked) == [guard.mask(json.loads(line)[0])]


def test_a_string_of_encoded_data_is_skipped():
    data = base64.b64encode(random.Random(0).randbytes(300)).decode()
    record = {"a": data, "b": f"data:image/png;base64,{data}", "c": f"see {data} too"}
    assert [row["field"] for row in rows("--word", data[50:54], stdin=json.dumps(record))] == ["c"]


@pytest.mark.parametrize("entry", ["123e4567-e89b-12d3-a456-426614174000", "sk-proj-"])
def test_a_listed_id_or_key_is_found_though_it_is_encoded_data(entry):
    key = "sk-proj-" + base64.urlsafe_b64encode(random.Random(0).randbytes(120)).decode()
    record = json.dumps({"id": "123e4567-e89b-12d3-a456-426614174000", "key": key})
    assert [row["text"] for row in rows("--word", entry, stdin=record)] == [entry]


@pytest.mark.parametrize(
    ("name", "text", "field"),
    [
        ("a.csv", 'a,b\n{"x": 1},{"y": "heck"}\n{"x": 2},{}\n', "b"),
        ("a.json", '{"rows": [{"a": 1}\n,{"a": "heck"}\n]}\n', "rows[1].a"),
        ("a.txt", '{"a": {"b": "heck"}\n}\n', "a.b"),
        ("a.log", 'Starting\n{"a": "heck"}\n', "a"),
        ("a.txt", "BZh, oh heck\n", None),
    ],
)
def test_a_format_is_not_mistaken_for_one_that_it_resembles(name, text, field):
    result = scan(*HECK, "--json", write(name, text))
    assert (result.exit_code, json.loads(result.stdout)["field"]) == (1, field)


def test_keep_filters_lines_of_arrays_in_a_json_file():
    assert scan(*HECK, "--keep", "clean", write("a.json", '["a"]\n["heck"]\n')).stdout == '["a"]\n'


def test_keep_warns_when_it_drops_what_may_be_a_header():
    result = scan(*HECK, "--keep", "clean", write("a.csv", "id,heck\n1,a\n"))
    assert result.stdout == "1,a\n"
    assert "--field" in result.stderr
    result = scan(*HECK, "--keep", "clean", write("a.csv", "id,a\nheck,a\n"))
    assert result.stderr == "1 match in 1 file\n"


JSON_PIECES = [*'{}[]:,"a1 \\', '"a"', '"a":', "-1.5e3", "null", "\\u00e9", "\\n"]


@given(st.lists(st.sampled_from(JSON_PIECES), max_size=8).map("".join).filter(str.strip))
def test_a_line_is_broken_if_json_says_so(line):
    try:
        json.loads(line)
    except ValueError:
        assert_fails(scan(*HECK, "--format", "jsonl", stdin=line), ":1: broken JSON")
    else:
        assert scan(*HECK, "--format", "jsonl", stdin=line).exit_code == 0


@pytest.mark.parametrize(
    ("fields", "found"),
    [
        (["content"], ["messages[0].content", "messages[1].content[0].text"]),
        (["user.name"], ["user.name"]),
        (["user", "name"], ["name", "user.name"]),
    ],
)
def test_field_limits_json(fields, found):
    messages = [{"content": "heck", "role": "heck"}, {"content": [{"text": "heck"}]}]
    record = {"name": "heck", "user": {"name": "heck"}, "messages": messages, "heck": 1}
    options = [f"--field={field}" for field in fields]
    assert [row["field"] for row in rows(*HECK, *options, stdin=json.dumps(record))] == found


def test_keep_filters_jsonl():
    clean, dirty = '{ "id": "heck", "text":"caf\\u00e9"}\r\n', '{"text": "heck, heck"}\r\n'
    write("a.jsonl", clean + dirty + clean)
    for keep, kept in [("clean", clean * 2), ("matching", dirty)]:
        result = scan(*HECK, "--field", "text", "--keep", keep, "a.jsonl")
        assert (result.exit_code, result.stdout_bytes) == (1, kept.encode())
    assert_fails(scan(*HECK, "--keep", "clean", write("a.json", '[{"a": 1}]')), "JSONL")


def test_csv_is_read_by_cell():
    write("a.csv", 'id,note\n3,h,e,c,k\n4,"say ""oh\nheck"""\nheck,x\n')
    found = [(row["line"], row["column"], row["field"]) for row in rows(*HECK, "a.csv")]
    assert found == [(4, 1, "note"), (5, 1, "id")]
    masked = 'id,note\n3,h,e,c,k\n4,"say ""oh\n****"""\n****,x\n'
    assert scan(*HECK, "--mask", "a.csv").stdout == masked


def test_field_and_keep_on_a_table_with_a_title():
    top, clean, dirty = "Export;\n\nheck;Note\n", "heck;a, b, c\n", '1;"oh\nheck"\n'
    write("a.csv", top + clean + dirty)
    assert scan(*HECK, "--field", "note", "--keep", "clean", "a.csv").stdout == top + clean
    assert scan(*HECK, "--field", "note", "--keep", "matching", "a.csv").stdout == top + dirty
    assert_fails(scan(*HECK, "--field", "text", "a.csv"), "'text'", "'heck', 'Note'")


def test_a_quote_that_never_closes_spoils_one_line():
    result = scan(*HECK, write("a.csv", 'a,b\n1,"open\n2,heck\n3,"x"\n4,"Hi," heck\n'))
    assert_fails(result, "a.csv:2: broken CSV")
    assert result.stdout == "a.csv:3:3: heck\na.csv:5:9: heck\n"


CELLS = st.text('ab",;\t\n é', max_size=6)


@given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",;\t"), st.sampled_from([9, 14, 4096]))
def test_a_table_comes_back_as_its_writer_saved_it(monkeypatch, table, delimiter, read_bytes):
    def saved(records):
        file = io.StringIO()
        csv.writer(file, delimiter=delimiter).writerows([("x", "y"), *records])
        return file.getvalue().encode()

    monkeypatch.setattr(reading, "READ_BYTES", read_bytes)
    guard, options = WordFilter(["ab", "é"]), ["--word", "ab", "--word", "é", "--format", "csv"]
    masked = scan(*options, "--mask", stdin=saved(table)).stdout_bytes
    assert masked == saved(map(guard.mask, row) for row in table)
    kept = scan(*options, "--field", "y", "--keep", "matching", stdin=saved(table)).stdout_bytes
    assert kept == saved(row for row in table if guard.blocks(row[1]))


def test_stats_rank_the_entries():
    words = ["--words", write("terms.csv", "word,category\ndarn,\nheck,mild\ndrat,\n"), "--stats"]
    text = "darn it\noh HECK no\nheck\n"
    assert scan(*words, stdin=text).stdout.splitlines() == [
        "2  heck (mild)  <stdin>:2: oh HECK no",
        "1  darn         <stdin>:1: darn it",
    ]
    first = {"entry": "heck", "category": "mild", "hits": 2}
    example = {"file": "<stdin>", "line": 2, "example": "oh HECK no"}
    assert rows(*words, stdin=text)[0] == first | example
