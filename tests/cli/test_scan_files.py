"""The files that `wordgate scan` reads, and the streams that it writes to."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
import yaml
from scanning import SCAN, assert_fails, scan, write
from xopen import xopen

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def files_listed(*arguments):
    rows = scan("--word", "heck", *arguments).stdout.splitlines()
    return [Path(row.partition(":")[0]).as_posix() for row in rows]


def test_a_folder_is_read_as_git_sees_it():
    write(".gitignore", "*.log\r\n/build/\r\n!\r\nsrc/deep/old.txt\r\n")
    write(".git/info/exclude", "mine.txt")
    write("src/.gitignore", "!kept.log")
    kept = [".env", "a.txt", "src/kept.log", "src/build/b.txt", "src/deep/new.txt"]
    for name in [*kept, ".git/HEAD", "a.log", "mine.txt", "build/b.txt", "src/deep/old.txt"]:
        write(name, "heck")
    write("image.bin", "\0\1\2 heck \3\4")
    assert files_listed(".") == kept
    assert files_listed("src") == kept[2:]
    assert files_listed("build", "a.log") == ["build/b.txt", "a.log"]
    assert scan("--word", "heck", ".").stderr == "5 matches in 7 files; 1 skipped as not text\n"


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_users_own_rules_and_a_worktrees_count(tmp_path):
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in ("init a", "-C a commit --allow-empty -m a", "-C a worktree add ../b"):
        subprocess.run([*git, *command.split()], check=True, capture_output=True)
    write("settings/git/ignore", "*.bak\n*.tmp")
    write("a/.git/info/exclude", "mine\n!kept.bak")
    for name in ("mine", "kept.bak", "x.bak", "x.tmp"):
        write(f"b/{name}", "heck")
        write(f"plain/{name}", "heck")
    assert files_listed("b") == ["b/kept.bak"]
    assert len(files_listed("plain")) == 4
    write("config", f"[core]\nexcludesFile = {(tmp_path / write('rules', '*.bak')).as_posix()}")
    assert files_listed("b") == ["b/kept.bak", "b/x.tmp"]
    write("config", "[core]\nexcludesFile =")
    assert "b/x.tmp" in files_listed("b")


def test_a_folder_is_read_without_the_file_of_results():
    write("a.txt", "heck")
    with open("found.txt", "w") as found:
        subprocess.run([*SCAN, "--word", "heck", "."], stdout=found, timeout=60)
    assert Path("found.txt").read_text() == "a.txt:1:1: heck\n"


@pytest.mark.parametrize("suffix", ["gz", "zst", "bz2", "xz"])
def test_compressed_files(suffix):
    with xopen(name := f"a.csv.{suffix}", "w", threads=0) as file:
        file.write("a,b\n" * 50_000 + "1,heck\n")
    data = Path(name).read_bytes()
    profanity = ["--guard", "profanity", "--word", "heck"]
    assert scan(*profanity, name).stdout == f"{name}:50001:3: heck\n"
    assert scan("--word", "heck", stdin=data).stdout == "<stdin>:50001:3: heck\n"
    Path(name).write_bytes(data[:-9])
    assert_fails(scan(*profanity, name), name, "damaged")


@pytest.mark.parametrize("options", [[], ["--encoding", "latin-1"]])
def test_a_file_that_is_not_text_is_named_for_what_it_is(options):
    pyarrow.parquet.write_table(pa.table({"text": ["heck"]}), "a.parquet")
    assert_fails(scan("--word", "heck", *options, "a.parquet"), "a.parquet: this is a Parquet file")
    write("a.txt", "блин", "utf-16-le")
    assert_fails(scan("--word", "блин", *options, "a.txt"), "--encoding utf-16-le")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_copy_has_the_byte_order_mark_of_its_file(encoding):
    write("a.txt", "\ufeffheck\nfine\n", encoding)
    for options, text in [(["--mask"], "****\nfine\n"), (["--keep", "clean"], "fine\n")]:
        copy = scan("--word", "heck", *options, "a.txt").stdout_bytes
        assert copy == f"\ufeff{text}".encode(encoding)


@pytest.mark.parametrize("name", ["a.jsonl", "app.log"])
@pytest.mark.parametrize("bad", [b'{"text": "oh heck', b'{"text": "oh heck \xff"}'])
def test_a_bad_line_is_reported_and_the_rest_is_screened(name, bad):
    line = b'{"text": "oh heck"}\n'
    Path(name).write_bytes(line * 9000 + bad + b"\n" + line * 999)
    result = scan("--word", "heck", name)
    assert_fails(result, f"{name}:9001: ")
    assert len(result.stdout.splitlines()) == 10_000
    assert scan("--word", "heck", "--mask", name).stdout == '{"text": "oh ****"}\n' * 9999
    assert scan("--word", "darn", "--keep", "clean", name).stdout_bytes == line * 9999


def test_the_records_of_two_files_do_not_run_together():
    files = write("a.txt", "one"), write("b.txt", "two")
    assert scan("--word", "heck", "--keep", "clean", *files).stdout == "one\ntwo"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("a.txt >/dev/full", "No space"),
        ("a.txt >&-", "closed"),
        ("<&-", "<stdin>"),
        ("/dev/null 2>/dev/full", ""),
        ("--help >/dev/full", "No space"),
    ],
)
def test_a_closed_or_full_stream_is_an_error(ending, cause):
    write("a.txt", "heck")
    command = f"{shlex.join(SCAN)} --word heck {ending}"
    done = subprocess.run(command, shell=True, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, bool(cause))
    assert cause in done.stderr


def test_a_broken_pipe_is_an_error():
    command = [*SCAN, "--word", "heck", write("a.txt", "heck\n" * 100_000)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read().startswith(b"Error: standard output: ")
    assert process.returncode == 2


def test_the_pre_commit_hook_fails_on_a_match():
    (hook,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    arguments = [*hook["entry"].split()[2:], "--word", "heck", *hook["args"]]
    assert scan(*arguments, write("-settings.json", "// a comment\n{}")).exit_code == 0
    assert scan(*arguments, write("a.py", "# oh heck")).exit_code == 1
