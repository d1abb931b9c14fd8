"""The Parquet example, run as a user would on a local cluster."""

import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("distributed")
pd = pytest.importorskip("pandas")

EXAMPLE = Path(__file__).parents[2] / "examples" / "screen_parquet.py"


def test_each_row_gets_its_verdict(tmp_path):
    (tmp_path / "words.txt").write_text("heck\ncafé\n", "utf-8")
    (tmp_path / "source").mkdir()
    for part in range(4):
        texts = ["fine", "oh HECK", None, "cafe\u0301", "cafe"] * 50
        frame = pd.DataFrame({"id": range(part * 250, (part + 1) * 250), "body": texts})
        frame.to_parquet(tmp_path / "source" / f"{part}.parquet")

    command = [sys.executable, EXAMPLE, "words.txt", "source", "target", "--column", "body"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=240)

    assert (done.returncode, done.stdout) == (0, "400 of 1,000 rows blocked\n"), done.stderr
    screened = pd.read_parquet(tmp_path / "target").sort_values("id")
    assert screened["blocked"].tolist() == [False, True, False, True, False] * 200
