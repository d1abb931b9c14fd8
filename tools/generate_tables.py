"""Writes the Unicode tables of wordgate._tables from the folds of wordgate.reference.

Run `python tools/generate_tables.py`. With `--check` it writes nothing, and fails if a table
is out of date.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

import regex
import unicodedata2

from wordgate.reference import folds, glyphs

UNICODE_VERSION = "18.0.0"
FOLDER = Path(__file__).resolve().parent.parent / "src" / "wordgate" / "_tables"

# None leaves a code point out of the table.
Mapping = Callable[[str], str | None]


def changes(fold: folds.Fold) -> Mapping:
    return lambda char: None if (folded := fold(char)) == char else folded


@cache
def assigned() -> list[str]:
    """The code points that a table can hold; some ignorable ones are not assigned yet."""
    everything = "".join(map(chr, range(sys.maxunicode + 1)))
    chars: list[str] = regex.findall(r"[^\p{Cn}\p{Co}]|\p{DI}", everything)
    if chars != [c for c in chars if unicodedata2.category(c) != "Cn" or regex.match(r"\p{DI}", c)]:
        raise SystemExit("regex knows a newer Unicode than unicodedata2")
    return chars


def composite(char: str) -> str | None:
    return "" if folds.nfd(char) != char == folds.nfc(char) else None


@cache
def later_parts() -> frozenset[str]:
    return frozenset(part for c in assigned() if composite(c) == "" for part in folds.nfd(c)[1:])


def attaching(char: str) -> str | None:
    combining_class = unicodedata2.combining(char)
    return chr(combining_class) if combining_class or char in later_parts() else None


def looks(char: str) -> int:
    return sum(1 << ord(letter) - ord("a") for letter in glyphs.piece_of(char, True).looks)


def variants(char: str) -> int:
    usual = glyphs.piece_of(char, True).char
    return 0 if usual == char else ord(usual)


SCRIPTS = ["other", *glyphs.SCRIPTS]
ACCENTS = ["", glyphs.NO_DOT, glyphs.RESHAPED, *glyphs.MARKS_OF_ACCENT]
SYLLABLE_PARTS = [regex.compile(part) for parts in glyphs.SYLLABLE_JOINS for part in parts]


def traits(char: str) -> int:
    """Packed as glyphs.pxd describes."""
    piece = glyphs.piece_of(char, True)
    accent = ACCENTS.index(char if char in glyphs.MARKS_OF_ACCENT else piece.accent)
    flags = [glyphs.DECORATION.match(char), char in glyphs.STOPS]
    flags += [part.match(char) for part in SYLLABLE_PARTS[::2] + SYLLABLE_PARTS[1::2]]
    bits = sum(1 << place for place, flag in enumerate(flags) if flag)
    kind, script = list(glyphs.Kind).index(piece.kind), SCRIPTS.index(piece.script)
    return kind | script << 4 | accent << 8 | bits << 13


NUMBER_TABLES: dict[str, tuple[str, Callable[[str], int]]] = {
    "looks": ("The letters, from bit 0 for `a`, that a folded character looks like.", looks),
    "traits": ("What KeywordFilter knows of a folded character.", traits),
    "variants": ("The usual spelling of a folded letter, where that is another.", variants),
}
TABLES: dict[str, tuple[str, Mapping]] = {
    "lower": ("The simple lower-case mapping.", changes(folds.lower)),
    "caseless": ("Lower case, then NFKC_Casefold; sharp s stays.", changes(folds.caseless)),
    "nfkc_visible": ("NFKC less the default-ignorable characters.", changes(folds.nfkc_visible)),
    "unmarked": ("NFKD less marks and format characters.", changes(folds.unmarked)),
    "unmarked_caseless": ("As unmarked, then lower case.", changes(folds.unmarked_caseless)),
    "decomposed": ("The canonical decomposition, NFD.", changes(folds.nfd)),
    "composites": ("The characters that NFC composes, each mapped to nothing.", composite),
    "attaching": ("What can attach to the character before, by combining class.", attaching),
    "pieces": ("As caseless, with letters taken apart, for KeywordFilter.", changes(glyphs.fold)),
}


def runs(mapping: Mapping) -> Iterator[list[int]]:
    """Rows of `first last target...`; along a row, the last target counts up."""
    row: list[int] = []
    for char in assigned():
        if (mapped := mapping(char)) is None:
            continue
        point, targets = ord(char), [ord(target) for target in mapped]
        if row and point == row[1] + 1:
            continued = row[2:-1] + [last + point - row[0] for last in row[2:][-1:]]
            if targets == continued:
                row[1] = point
                continue
        if row:
            yield row
        row = [point, point, *targets]
    yield row


def number_runs(number: Callable[[str], int]) -> Iterator[list[int]]:
    """Rows of `first last number`, for the numbers other than 0."""
    numbered = (
        (ord(char) - place, number(char), ord(char)) for place, char in enumerate(assigned())
    )
    for (_, value), run in groupby(numbered, lambda item: item[:2]):
        if value:
            points = [point for _, _, point in run]
            yield [points[0], points[-1], value]


def module_text(summary: str, table: Iterator[list[int]]) -> str:
    rows = "".join(" ".join(f"{value:x}" for value in row) + "\n" for row in table)
    return (
        f"# Generated by tools/generate_tables.py from Unicode {UNICODE_VERSION}. Do not edit.\n"
        f'"""{summary}"""\n\nROWS = b"""\\\n{rows}"""\n'
    )


def main() -> None:
    if unicodedata2.unidata_version != UNICODE_VERSION:
        raise SystemExit(f"unicodedata2 is not at Unicode {UNICODE_VERSION}")
    tables = [(name, summary, runs(mapping)) for name, (summary, mapping) in TABLES.items()]
    tables += [(name, summary, number_runs(of)) for name, (summary, of) in NUMBER_TABLES.items()]
    for name, summary, table in tables:
        path, text = FOLDER / f"{name}.py", module_text(summary, table)
        if "--check" not in sys.argv:
            path.write_bytes(text.encode())
        elif path.read_text() != text:
            raise SystemExit(f"{path.name} is out of date")


if __name__ == "__main__":
    main()
