"""`wordgate scan` with a guard."""

import json
import os
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scanning import SCAN, assert_fails, scan, write

from wordgate import KeywordFilter, ProfanityFilter, WordFilter
from wordgate.cli import main, reading, report

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def test_a_clean_input_exits_0():
    result = scan("--word", "heck", stdin="all is well\n")
    assert (result.exit_code, result.stdout, result.stderr) == (0, "", "0 matches in 1 file\n")


def test_matches_are_listed_by_line_and_character():
    write("a.txt", "fine\ncafé HECK, darn\n\nheck")
    result = scan("--word", "heck", "--word", "Darn", "a.txt", "-", stdin="he\u200bck\n")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "a.txt:2:6: heck",
        "a.txt:2:12: Darn",
        "a.txt:4:1: heck",
        "<stdin>:1:1: heck",
    ]
    assert result.stderr == "4 matches in 2 files\n"


@pytest.mark.parametrize("line", ["", "plain text", "— two bytes", "😀 four bytes", "\u010a\u0a00"])
def test_lines_are_counted_through_a_long_file(line):
    write("a.txt", (f"{line}\n" * 70_001 + "heck\n") * 2)
    assert scan("--word", "heck", "a.txt").stdout == "a.txt:70002:1: heck\na.txt:140004:1: heck\n"


def test_json_output():
    result = scan("--json", "--word", "café", write("a.txt", "\nun CAFÉ\n"))
    place = {"file": "a.txt", "line": 2, "column": 4}
    found = {"entry": "café", "text": "CAFÉ", "category": None, "field": None}
    assert json.loads(result.stdout) == place | found


@pytest.mark.parametrize(
    ("options", "lines"),
    [
        ("--word heck", [1, 2, 3, 4, 6]),
        ("--word heck --case-sensitive", [1, 3, 4, 6]),
        ("--word heck --no-normalize", [1, 2, 3, 4]),
        ("--word heck --guard profanity-filter", [2, 4, 6, 7]),
        ("--guard profanity", [7]),
        ("--word heck --guard keyword-filter", [2, 3, 4, 5, 6]),
        ("--word heck --guard keyword --no-disguises", [2, 3, 4, 6]),
        ("--word heck --guard keyword --allow heck-no", [2, 3, 5, 6]),
        ("--guard tone --tone neutral", [3]),
        ("--guard tone-validator --tone Excited --tone Neutral", []),
    ],
)
def test_each_guard(options, lines):
    text = "check\nHECK\nheck!\nheck no\nh3ck\nｈｅｃｋ\nbadword\n\n"
    options = [option.replace("heck-no", "heck no") for option in options.split()]
    result = scan("--json", *options, stdin=text)
    assert [json.loads(row)["line"] for row in result.stdout.splitlines()] == lines


@pytest.mark.parametrize(
    ("options", "guard"),
    [
        ([], WordFilter(["ab", "b a"])),
        (["--guard", "profanity"], ProfanityFilter(["ab"])),
        (["--guard", "keyword", "--allow", "ab b"], KeywordFilter(["ab", "b a"], allow=["ab b"])),
    ],
    ids=["word", "profanity", "keyword"],
)
@given(
    st.lists(st.sampled_from(["a", "b", "ab", " ", "é", "😀", "\n", "\r\n", "\r", "\x85\u2028"])),
    st.sampled_from([1, 2, 3, 7, 4096]),
)
def test_blocks_give_the_results_of_single_lines(monkeypatch, options, guard, pieces, read_bytes):
    monkeypatch.setattr(reading, "READ_BYTES", read_bytes)
    data = "".join(pieces).encode()
    Path("a.txt").write_bytes(data)
    arguments = [*options, "--word", "ab", "--word", "b a", "a.txt"]
    lines = [line.decode() for line in data.splitlines(keepends=True)]

    assert scan(*arguments).stdout.splitlines() == [
        f"a.txt:{number}:{match.start + 1}: {match.entry}"
        for number, line in enumerate(lines, 1)
        for match in guard.find(line)
    ]
    assert scan("--mask", *arguments).stdout_bytes.decode() == "".join(map(guard.mask, lines))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_mask_keeps_line_ends_and_encoding(encoding):
    write("a.txt", "ну блин\r\nfine\nБЛИН", encoding)
    result = scan("--mask", "--encoding", encoding, "--word", "блин", "a.txt")
    assert (result.exit_code, result.stdout_bytes) == (1, "ну ****\r\nfine\n****".encode(encoding))


def test_mask_covers_overlapping_matches_and_counts_each_match_once():
    result = scan("--mask", "--word", "heck", "--word", "ck no", stdin="** heck no *heckheck")
    assert result.stdout == "** ******* *********"
    assert result.stderr == "3 matches in 1 file\n"


def test_files_as_people_save_them():
    write("words.txt", "\ufeff heck \r\n\r\n#tag\t\r\n")
    write("more.txt", "darn")
    write("a.txt", "\ufeffheck\r\n#tag darn\r\n")
    result = scan("--words", "words.txt", "--words", "more.txt", "a.txt")
    assert result.stdout == "a.txt:1:1: heck\na.txt:2:1: #tag\na.txt:2:6: darn\n"


def test_a_list_in_another_encoding():
    write("words.txt", "café\n", "cp1252")
    assert_fails(scan("--words", "words.txt", stdin=""), "words.txt", "encoding")
    assert scan("--words", "words.txt", "--words-encoding", "cp1252", stdin="café").exit_code == 1


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "A.JSON", "a.ndjson"])
def test_json_strings_are_screened_decoded(name):
    text = '{"a": "\\ud83d\\ude00 h\\u0065ck", "heck": [1e3, "\\tan", "he", "ck", "\\ud83d"]}\n'
    words = ["--word", "heck", "--word", "tan", write(name, text)]
    assert scan(*words).stdout == f"{name}:1:21: heck\n{name}:1:34: heck\n"
    masked = scan("--mask", *words).stdout
    assert masked == text.replace("h\\u0065ck", "****")
    assert scan("--format", "text", *words).stdout.count("tan") == 1


@given(
    # After a quote, a backslash would begin an escape inside the string.
    st.lists(st.text('ab"\n é😀{', max_size=8) | st.text("ab\\\n é😀{", max_size=8), max_size=6),
    st.sampled_from([None, 2]),
    st.booleans(),
    st.sampled_from([1, 5, 4096]),
)
def test_masked_json_holds_the_masked_strings(monkeypatch, strings, indent, escaped, read_bytes):
    monkeypatch.setattr(reading, "READ_BYTES", read_bytes)
    words = ["ab", '"a', "\\b", "😀é"]
    text = json.dumps({"texts": strings}, indent=indent, ensure_ascii=escaped)
    result = scan("--mask", "--format", "json", *(f"--word={word}" for word in words), stdin=text)
    assert json.loads(result.stdout) == {"texts": list(map(WordFilter(words).mask, strings))}


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "line", ['{"a": "open', '{"a": heck}', '{"a": "\\x"}', '{"a": ["b"', '"', "{'a': 1}", '"a\\']
)
def test_broken_json_is_an_error_with_its_line(name, line):
    write(name, '{"a": "fine"}\n\n' + line + "\n")
    assert_fails(scan("--word", "heck", name), f"{name}:3:", "broken JSON")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--word x absent.txt", "absent.txt: No such file"),
        ("--words absent.txt", "absent.txt"),
        ("--words blank.txt", "blank.txt: the word list is empty"),
        ("--words invisible.txt", "blank"),
        ("--word x latin.txt", "latin.txt:2: not utf-8 text"),
        ("--word x --encoding utf-8 wide.txt", "wide.txt:1: not utf-8 text"),
        ("--word x unmarked.txt", "unmarked.txt:1: not utf-8 text"),
        ("--word x --encoding utf-9", "utf-9"),
        ("--word x --encoding hex", "hex"),
        ("", "no words"),
        ("--word=", "blank"),
        ("--word caf\udce9", "locale's encoding"),
        ("--guard tone", "--tone"),
        ("--guard nope", "nope"),
        ("--word x --allow y", "--allow"),
        ("--word x --mask --json", "--mask"),
        ("--word x --mask --keep clean", "--keep"),
        ("--word x --field text blank.txt", "no JSON or CSV record has 'text'"),
        ("--guard tone --tone casual --mask", "--mask"),
        ("--word x --config gateway.yaml", "--word"),
        ("--word x --path /v1/messages", "--path"),
        ("--wrod x", "--wrod"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(arguments, cause):
    write("blank.txt", "\n \n")
    write("invisible.txt", "\u200b\n")
    write("latin.txt", "fine\ncafé\n", "latin-1")
    write("unmarked.txt", "a x\n", "utf-16-le")
    write("wide.txt", "x\n", "utf-16")
    assert_fails(scan(*arguments.split(), stdin=""), cause)


def test_a_bad_file_does_not_stop_the_others():
    result = scan("--word", "heck", "absent.txt", write("a.txt", "heck"))
    assert_fails(result, "absent.txt")
    assert result.stdout == "a.txt:1:1: heck\n"


def test_control_characters_are_printed_as_escapes():
    assert scan("--word", "\x1b[2J", stdin="\x1b[2J").stdout == "<stdin>:1:1: \\x1b[2J\n"
    assert_fails(scan("--word", "x", "a\n\x1b.txt"), "a\\n\\x1b.txt")


def test_a_phrase_in_a_profanity_filter_is_warned_of():
    result = scan("--guard", "profanity", "--word", "oh heck", stdin="oh heck")
    assert result.exit_code == 0
    assert result.stderr.startswith("Warning: ")


@pytest.mark.parametrize("name", ["big.txt", "big.jsonl", "big.json", "big.csv"])
def test_memory_does_not_follow_the_file(name):
    write(name, '{"text": "nothing to see here, nor anywhere else on this line"}\n' * 100_000)
    tracemalloc.start()
    try:
        assert scan("--word", "heck", name).exit_code == 0
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < os.path.getsize(name) / 2


def test_a_live_pipe_is_screened_as_it_is_written():
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*SCAN, "--word", "heck"], **pipes) as process:
        process.stdin.write(b"oh heck\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"<stdin>:1:4: heck\n"
        process.communicate()
    assert process.returncode == 1


def test_long_work_shows_progress_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(report, "PROGRESS_DELAY_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with pytest.raises(SystemExit):
        main(["scan", "--word", "heck", write("a.txt", "fine\n" * 1000)])
    assert "/5.00k" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "expected"),
    [([], b"a.txt:1:1: heck: \x1b[31m\x1b[1mheck\x1b[0m\\x1b[2J"), (["--mask"], b"****\\x1b[2J")],
    ids=["highlight", "no control characters"],
)
def test_on_a_terminal(monkeypatch, options, expected):
    pty = pytest.importorskip("pty")
    monkeypatch.delenv("NO_COLOR", raising=False)
    screen, terminal = pty.openpty()
    command = [*SCAN, *options, "--word", "heck", write("a.txt", "heck\x1b[2J")]
    assert subprocess.run(command, stdout=terminal, stderr=terminal).returncode == 1
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert expected in shown
