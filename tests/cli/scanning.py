"""What the tests of `wordgate scan` share."""

import sys
from pathlib import Path

from click.testing import CliRunner

from wordgate.cli import main

SCAN = [sys.executable, "-m", "wordgate", "scan"]


def scan(*arguments, stdin=None):
    return CliRunner().invoke(main, ["scan", *arguments], input=stdin, catch_exceptions=False)


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode(encoding))
    return name


def assert_fails(result, *causes):
    assert result.exit_code == 2
    (line,) = result.stderr.splitlines()
    for cause in causes:
        assert cause in line
