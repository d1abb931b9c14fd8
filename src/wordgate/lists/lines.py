"""Reads a plain list, one entry a line, and refuses a file that is evidently something else."""

import re
from collections.abc import Callable
from functools import partial

from wordgate.errors import ConfigError
from wordgate.lists.columns import is_named
from wordgate.lists.word_list import WordFile, trimmed

# `heck # why` and `## Mild` hold comments. `#launch`, `c#` and `room # 5` do not.
_COMMENT = re.compile(r"#(?<![^\s\ufeff]#)#*(?!\S)(?![^\S\n]+\d).*")
_JSON_START = re.compile(r"""(?:[\[{]\s*)+["']""")
_BULLET = re.compile(r"""(?:[-*+–—]\s+|[•◦▪‣·]\s*)["'*]*\w""")
_ITEM_NUMBER = re.compile(r"(\d+)[.)]\s")
_MARKDOWN_ROW = re.compile(r"\|(?=.*\w).*\|$")
# Neither the commas of 1,000,000 nor the bars of `<|im_end|>`.
_SEPARATOR = re.compile(r"(?<!\d)[,;，、]|[,;，、](?!\d)|\b\|\b")
# Other threads run between these pieces, as a server's must while it reloads a long list.
_SOME_LINES = re.compile(r"(?s:.{1,65536}).*")
_SAMPLE_SIZE = 100


def read_lines(name: str, text: str) -> WordFile:
    if "#" in text:
        text = _COMMENT.sub("", text)
    trim: Callable[[str], str] = trimmed if "\ufeff" in text else str.strip
    entries: list[str] = []
    for some in _SOME_LINES.finditer(text):
        entries += filter(None, map(trim, some[0].split("\n")))
    if entries and (cause := _other_format(entries)):
        raise ConfigError(
            f"{name}: {cause}. If each line is an entry as it stands, give them as a JSON array"
        )
    return WordFile(name, entries, partial(_filled_lines, text))


def _filled_lines(text: str) -> list[int]:
    return [number for number, line in enumerate(text.split("\n"), 1) if trimmed(line)]


def _other_format(lines: list[str]) -> str | None:
    """Any one line could be an entry, so a sign counts only when most lines show it."""
    sample = lines[:: len(lines) // _SAMPLE_SIZE + 1]

    def most(shows_sign: Callable[[str], object]) -> bool:
        return 2 * sum(bool(shows_sign(line)) for line in sample) > len(sample)

    if lines[0].startswith("{\\rtf"):
        return "this is rich text; save it as plain text"
    if len(lines) > 1 and all(line.startswith('{"') and line.endswith("}") for line in sample):
        return "this looks like JSON Lines; name the file .jsonl"
    if _is_json(lines):
        return "this looks like JSON; name the file .json"
    if most(_BULLET.match):
        return "the lines begin with bullets; remove them, or name the file .yaml if it is YAML"
    if most(_ITEM_NUMBER.match) and _count_up(sample):
        return "the lines are numbered; remove the numbers"
    # The last line of such a list often has no comma.
    if most(lambda line: line.endswith((",", ";"))) or (len(lines) == 2 and lines[0][-1] == ","):
        return "the lines end in commas or semicolons; remove them"
    if most(_MARKDOWN_ROW.match):
        return "this looks like a table; save it as CSV, in a file named .csv"
    if most(lambda line: "\t" in line):
        return "this looks like a table, with tabs between its columns; name the file .tsv"
    if _is_csv(lines[0], sample):
        return "this looks like a table; name the file .csv"
    # A name may have a few commas, as `Dewey, Cheatem, Howe` has, so more lines ask for more.
    if most(lambda line: _listed_items(line) >= (3 if len(lines) == 1 else 5)) or any(
        _listed_items(line) >= 12 for line in sample
    ):
        return "a line holds many entries, between commas or the like; write one entry a line"
    if len(lines) > 1 and all(line[0] == line[-1] in "\"'" for line in sample):
        return "the lines are in quotes; remove them"
    return None


def _is_json(lines: list[str]) -> bool:
    if lines in (["[]"], ["{}"]):
        return True
    # In a true list, a first line such as `{"role": "system"}` closes what it opens.
    spans_the_file = len(lines) == 1 or not lines[0].endswith(("]", "}"))
    opens = _JSON_START.match("".join(lines[:4]))
    return bool(opens and spans_the_file and lines[-1].endswith(("]", "}")))


def _count_up(lines: list[str]) -> bool:
    """`1. FC Köln` and `1. FC Union` are names."""
    numbers = [found[1] for found in map(_ITEM_NUMBER.match, lines) if found]
    return len(numbers) > 1 and 2 * len(set(numbers)) > len(numbers) + 1


def _is_csv(first: str, sample: list[str]) -> bool:
    for delimiter in ",;|":
        names = first.split(delimiter)
        rows = [line for line in sample if delimiter in line]
        if len(names) > 1 and 2 * len(rows) > len(sample) > 1:
            if any(is_named(name.strip(' "'), None) for name in names):
                return True
            # With no header, `heck,mild` is a row, but `Acme, Inc.` and `1,000` are entries.
            tight = re.compile(rf"[^\d\s][{delimiter}]\S")
            if delimiter != "|" and all(map(tight.search, sample)):
                return True
    return False


def _listed_items(line: str) -> int:
    """How many short items the line lists. A sentence, or `Smith, Jones, and Co.`, lists none."""
    items = _SEPARATOR.split(line)
    is_prose = len(line.split()) > 4 * len(items) or (
        len(items) < 5 and (line.endswith(".") or bool({"and", "&"} & set(items[-1].split())))
    )
    return 0 if is_prose else len(items)
