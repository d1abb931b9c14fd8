"""`wordgate scan`, as a process of its own."""

import json
import sys
from itertools import cycle, islice
from operator import itemgetter
from pathlib import Path

import pytest

from .test_processes import probe, write_words

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from /proc")

LOOP = """
import json, sys, wordgate
guard = wordgate.{guard}(wordgate.read_words(sys.argv[1]))
with open(sys.argv[2], encoding="utf-8") as file:
    print(sum(len(guard.find(json.loads(line)["text"])) for line in file))
"""


@pytest.mark.parametrize("megabytes", [50, pytest.param(1000, marks=pytest.mark.slow)])
def test_scan(corpus, record, tmp_path, megabytes):
    entries = corpus.entries("ascii", "real")
    words, path = write_words(tmp_path, entries), tmp_path / "chat.txt"
    block = "".join(f"{line}\n" for line in corpus.lines("ascii")).encode()
    repeats = megabytes * 1_000_000 // len(block)
    with path.open("wb") as file:
        file.writelines([block] * repeats)
        file.write(f"a {entries[0]} at the very end\n".encode())
    scan = [Path(sys.executable).with_name("wordgate"), "scan", "--words", words, path]
    ours = probe("command", *scan)
    # grep is many times slower in a UTF-8 locale.
    grep = probe("command", "env", "LC_ALL=C", "grep", "-n", "-i", "-F", "-f", words, path)
    path.unlink()
    last_line = repeats * block.count(b"\n") + 1
    assert (ours["status"], ours["output"].count(f"{path}:")) == (1, 1)
    assert f"{path}:{last_line}:3" in ours["output"]
    assert grep["output"].startswith(f"{last_line}:")
    case = f"{megabytes:,} MB of chat"
    record("wordgate scan", (case, "time"), ours["ms"], "ms", {"grep -i -F -f": grep["ms"]})
    record("wordgate scan", (case, "peak memory"), ours["peak"], "MB")


@pytest.mark.parametrize("guard", ["WordFilter", "KeywordFilter"])
@pytest.mark.parametrize(("lines_a_record", "rows"), [(1, 400_000), (20, 50_000)])
def test_scan_jsonl(corpus, record, tmp_path, monkeypatch, guard, lines_a_record, rows):
    """The loop screens one field and prints nothing. `scan` also places and prints each match."""
    # An installed package has its bytecode, so both keep theirs after their first run.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    monkeypatch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path / "bytecode"))
    entries = corpus.entries("ascii", "real")
    words, path = write_words(tmp_path, entries), tmp_path / "chat.jsonl"
    lines = cycle(corpus.lines("ascii"))
    with path.open("w") as file:
        for number, entry in zip(range(rows), cycle(entries)):
            text = "\n".join(islice(lines, lines_a_record)) + f" {entry}" * (number % 10 > 0)
            print(json.dumps({"id": number, "role": "user", "text": text}), file=file)
    name = guard.removesuffix("Filter").lower()
    scan = ["-m", "wordgate", "scan", "--guard", name, "--words", words, "--field", "text", path]
    loop = ["-c", LOOP.format(guard=guard), words, path]
    runs = [[probe("command", sys.executable, *each) for each in (scan, loop)] for _ in range(5)]
    ours, theirs = (min(each, key=itemgetter("ms")) for each in zip(*runs, strict=True))
    assert ours["output"].count("\n") == int(theirs["output"]) > rows / 2
    case = f"{path.stat().st_size / 1e6:.0f} MB of JSONL, most lines matching, {guard}"
    rivals = {"a loop of json.loads and find": theirs["ms"]}
    record("wordgate scan", (case, "time"), ours["ms"], "ms", rivals, goal=1)
    path.unlink()


def test_one_long_string_of_matches(record, tmp_path):
    path = tmp_path / "long.json"
    path.write_text(json.dumps({"text": "heck\n" * 3_500_000}))
    scan = [sys.executable, "-m", "wordgate", "scan", "--word", "heck", "--stats", path]
    ours = probe("command", *scan)
    assert ours["output"].startswith("3,500,000  heck")
    case = "one JSON string of 21 MB, with 3,500,000 matches"
    record("wordgate scan", (case, "peak memory"), ours["peak"], "MB")
