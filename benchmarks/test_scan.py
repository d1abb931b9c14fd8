"""`wordgate scan`, as a process of its own."""

import sys
from pathlib import Path

import pytest

from .test_processes import probe, write_words

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads memory use from /proc")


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
