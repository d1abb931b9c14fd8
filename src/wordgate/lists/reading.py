"""Reads a list from a file, in the format that its extension names."""

import codecs
import io
import os
from itertools import compress, count
from operator import not_

from wordgate._tables import load
from wordgate.errors import ConfigError
from wordgate.lists.entry import MAX_ENTRY_LENGTH, InvisibleEntry, category_of
from wordgate.lists.word_list import WordList

_WORKBOOKS = (".numbers", ".ods", ".xls", ".xlsb", ".xlsm", ".xlsx")
_NAME_THE_ENCODING = (
    "save it as UTF-8, or name its encoding, as in encoding='cp1252' in Python, --words-encoding "
    "cp1252 on the command line, or words_file: {path: FILE, encoding: cp1252} in a policy"
)


def read_words(
    path: str | os.PathLike[str], encoding: str | None = None, column: str | None = None
) -> list[str]:
    """The entries of a CSV, TSV, JSON or YAML file, or of any other file's lines.

    Those with a category are `Entry` objects. `column` names the column or key that holds them.
    With no `encoding`, the file is UTF-8, or UTF-16 with its byte-order mark.
    """
    words = read_list(path, encoding, column)
    entries = list(words.entries)
    # A guard would refuse these too, but it cannot know their lines.
    if max(map(len, entries)) > MAX_ENTRY_LENGTH:
        index = next(i for i, entry in enumerate(entries) if len(entry) > MAX_ENTRY_LENGTH)
        raise ConfigError(
            f"{words.place(index)}: passes the limit of {MAX_ENTRY_LENGTH:,} characters an entry"
        )
    joined = "".join(entries)
    if not (joined.isascii() or joined.isprintable()):
        for index in compress(count(), map(not_, map(str.isprintable, entries))):
            if not load("nfkc_visible").apply(entry := entries[index]).strip():
                entries[index] = invisible = InvisibleEntry(entry, category_of(entry))
                invisible.place = words.place(index)
    return entries


def read_list(
    path: str | os.PathLike[str], encoding: str | None = None, column: str | None = None
) -> WordList:
    name = os.fsdecode(path)
    if not isinstance(column, str | None):
        raise ConfigError(f"column must be a column's name, not {type(column).__name__}")
    suffix = os.path.splitext(name)[1].lower()
    if suffix in _WORKBOOKS:
        raise ConfigError(f"{name}: this is a workbook; save its sheet as CSV")
    text = _read_text(name, encoding)
    if text.startswith("```") and text.rstrip().endswith("\n```"):
        raise ConfigError(f"{name}: the list is inside a Markdown fence; remove the ``` lines")
    words = _parsed(name, suffix, text, column)
    if not words.entries:
        raise ConfigError(f"{name}: the word list is empty")
    return words


def _parsed(name: str, suffix: str, text: str, column: str | None) -> WordList:
    """Each reader is imported when it is needed, which keeps `import wordgate` quick."""
    if suffix in (".csv", ".tsv"):
        from wordgate.lists.tables import read_table

        return read_table(name, text, column, ",;\t" if suffix == ".csv" else "\t,;")
    if suffix in (".json", ".jsonl", ".ndjson"):
        from wordgate.lists.structured import read_json

        return read_json(name, text, column, by_line=suffix != ".json")
    if suffix in (".yaml", ".yml"):
        from wordgate.lists.structured import read_yaml

        return read_yaml(name, text, column)
    if column is not None:
        raise ConfigError(
            f"{name}: a plain list has no column {column!r}; if it is a table, name it .csv or .tsv"
        )
    from wordgate.lists.lines import read_lines

    return read_lines(name, text)


def _read_text(name: str, encoding: str | None) -> str:
    """With LF for every line end."""
    with open(name, "rb") as file:
        data = file.read()
    if encoding is None:
        is_utf_16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        encoding = "utf-16" if is_utf_16 else "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise ConfigError(f"{name}: {encoding!r} is not a text encoding") from None
    except UnicodeDecodeError as error:
        line = error.object[: error.start].decode(encoding, "replace").count("\n") + 1
        raise ConfigError(f"{name}:{line}: not {encoding} text; {_NAME_THE_ENCODING}") from None
    # UTF-16 with no byte-order mark decodes as UTF-8, into entries that would never match.
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ConfigError(
            f"{name}:{line}: holds a NUL, so it is not {encoding} text; {_NAME_THE_ENCODING}"
        )
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
