"""Runs the examples: each Python block and console session of the manual, and the demo."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
# `<!-- file: NAME -->` above a block saves it; `<!-- needs: MODULE -->` names an optional package.
BLOCK = re.compile(
    r"^(?:<!-- (?P<key>file|needs): (?P<value>\S+) -->\n)?```(?P<language>\w*)\n(?P<code>.*?)^```",
    re.MULTILINE | re.DOTALL,
)


def blocks(page):
    return list(BLOCK.finditer(page.read_text("utf-8")))


def pages_with(language):
    found = [page for page in PAGES if any(each["language"] == language for each in blocks(page))]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def examples(page, language):
    """The page's blocks in that language, once the files above each are saved."""
    for block in blocks(page):
        if block["key"] == "file":
            Path(block["value"]).write_text(block["code"], "utf-8")
        elif block["language"] == language:
            if block["key"] == "needs":
                pytest.importorskip(block["value"])
            yield block


@pages_with("python")
def test_python_blocks(page):
    namespace = {"__name__": "manual"}
    for block in examples(page, "python"):
        lines_above = "\n" * block.string.count("\n", 0, block.start("code"))
        exec(compile(lines_above + block["code"], str(page), "exec"), namespace)


@pytest.mark.skipif(os.name != "posix", reason="the sessions are written for a POSIX shell")
@pages_with("console")
def test_console_sessions_print_what_they_show(page):
    define = f'python() {{ "{sys.executable}" "$@"; }}; wordgate() {{ python -m wordgate "$@"; }}\n'
    for block in examples(page, "console"):
        for step in re.split(r"^\$ ", block["code"], flags=re.MULTILINE)[1:]:
            command, _, shown = step.partition("\n")
            done = subprocess.run(
                ["sh", "-c", f"{define}{{ {command}\n}} 2>&1"],
                capture_output=True,
                encoding="utf-8",
            )
            assert done.stdout == shown, command


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose):
        assert (page.parent / target).exists(), target


def test_the_demo_passes_and_blocks_with_each_guard():
    command = [sys.executable, "examples/three_guards.py"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    for name in ("WordFilter", "ProfanityFilter", "ToneValidator", "KeywordFilter"):
        assert re.search(rf"{name}\n  passed .*\n  blocked ", shown)
