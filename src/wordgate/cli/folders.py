"""Lists the files in a folder, less those that git's rules ignore."""

import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from wordgate.cli.errors import CommandError
from wordgate.cli.reading import STANDARD_INPUT

# The rules of one file, and the folder to which they are relative.
Rules = tuple[Path, GitIgnoreSpec]


def files_in(folder: str, complain: Callable[[CommandError], None]) -> Iterator[str]:
    """In order of their names. Links to folders are not followed."""

    def fail(error: OSError) -> None:
        complain(CommandError(f"{error.filename}: {error.strerror}"))

    def rules_of(place: Path) -> list[Rules]:
        """The weakest first."""
        found = []
        for file in (*_exclude_files(place), place / ".gitignore"):
            try:
                lines = file.read_text("utf-8-sig", "surrogateescape").splitlines()
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                fail(error)
                continue
            found.append((place, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))))
        return found

    top = Path(folder).resolve()
    above = [rules for parent in _folders_above(top) for rules in rules_of(parent)]
    # A folder that is asked for by name is read, even if it is ignored.
    inherited = {folder: above if _is_wanted(above, top, "/") else []}
    for parent, folders, files in os.walk(folder, onerror=fail):
        place = top / os.path.relpath(parent, folder)
        rules = inherited.pop(parent)
        # A repository inside another has its own rules alone.
        rules = ([] if os.path.exists(place / ".git") else rules) + rules_of(place)
        folders[:] = sorted(name for name in folders if _is_wanted(rules, place / name, "/"))
        inherited.update((os.path.join(parent, name), rules) for name in folders)
        for name in sorted(files):
            if _is_wanted(rules, place / name, "") and os.path.isfile(place / name):
                path = os.path.join(parent, name)
                yield path if name == STANDARD_INPUT else path.removeprefix(os.curdir + os.sep)


def _exclude_files(place: Path) -> list[Path]:
    """At a repository's root, the user's own file of rules and then the repository's."""
    if not os.path.exists(place / ".git"):
        return []
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    usual = f"--default={settings}/git/ignore"
    own = _ask_git(place, "config", "--path", usual, "core.excludesFile") or os.devnull
    # In a worktree or a submodule, `.git` is a file that leads to the folder.
    shared = os.path.isfile(place / ".git") and _ask_git(place, "rev-parse", "--git-common-dir")
    return [place / own, place / (shared or ".git") / "info" / "exclude"]


def _ask_git(place: Path, *question: str) -> str:
    """Empty if git has no answer, or is not installed."""
    try:
        answer = subprocess.run(["git", "-C", place, *question], capture_output=True, check=False)
    except OSError:
        return ""
    return os.fsdecode(answer.stdout).rstrip("\r\n")


def _folders_above(folder: Path) -> list[Path]:
    """Those in its repository, from the root down."""
    for depth, parent in enumerate(folder.parents):
        if os.path.exists(parent / ".git"):
            return list(folder.parents)[depth::-1]
    return []


def _is_pattern(line: str) -> bool:
    """Git passes over a line that is not one, such as a lone `!`."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_wanted(rules: list[Rules], path: Path, ending: str) -> bool:
    if path.name == ".git":
        return False
    for folder, spec in reversed(rules):
        is_ignored = spec.check_file(path.relative_to(folder).as_posix() + ending).include
        if is_ignored is not None:
            return not is_ignored
    return True
