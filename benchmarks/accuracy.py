"""Prints what the built-in lists and other filters from PyPI catch, and what they wrongly block.

    pip install --group accuracy
    python -m benchmarks.accuracy labelled FOLDER [--part held-out]
    python -m benchmarks.accuracy ordinary [--builtin en]... [--words LIST] FILE...

FOLDER holds JSON Lines files whose rows have a `text` and a `label`, 1 for offensive or else 0.
A set is English unless its name ends in a language's code, as `tweets-de.jsonl` does.
"""

import argparse
import json
import random
import re
from collections import Counter
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from wordgate import KeywordFilter, read_words
from wordgate.lists.builtin import CATEGORIES, known_languages

from .disguises import disguised
from .machine_text import MACHINE_TEXT, machine_lines

DISGUISED_WORDS = 1000
GLIN_LANGUAGES = {
    "ar": "arabic",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fr": "french",
    "hi": "hindi",
    "it": "italian",
    "nl": "dutch",
    "pl": "polish",
    "pt": "portuguese",
    "ru": "russian",
    "zh": "chinese",
}

# Each of these gives a filter with its own list for a language, or None if it has no such list.
# They import their packages themselves, so that `ordinary` runs without them.


def builtin(language, categories=None):
    return KeywordFilter.builtin(language, categories=categories).blocks


def badwords_py(language, evasions=False):
    import badwords

    peer = badwords.ProfanityFilter()
    peer.init(languages=[])
    if language not in peer.available_languages():
        return None
    peer.init(languages=[language])
    options = badwords.Options(
        split_on_punctuation=evasions, collapse_repeats=evasions, leetspeak=evasions
    )
    return lambda text: peer.is_profane(text, options)


def better(language):
    import better_profanity

    return better_profanity.Profanity().contains_profanity if language == "en" else None


def glin(language, evasions=False):
    import glin_profanity

    options = {"languages": [GLIN_LANGUAGES[language]], "detect_leetspeak": evasions}
    return glin_profanity.Filter(options).is_profane


def profanity_filter(language):
    import profanityfilter

    return profanityfilter.ProfanityFilter().is_profane if language == "en" else None


FILTERS = {
    ("wordgate", ""): builtin,
    ("wordgate", ", all four categories"): partial(builtin, categories=CATEGORIES),
    ("badwords-py", ""): badwords_py,
    ("badwords-py", ", evasion options on"): partial(badwords_py, evasions=True),
    ("better-profanity", ""): better,
    ("glin-profanity", ""): glin,
    ("glin-profanity", ", leetspeak on"): partial(glin, evasions=True),
    ("profanityfilter", ""): profanity_filter,
}


def read_set(path, part):
    """The texts and labels of one seeded half of a set, or of all of it."""
    with path.open(encoding="utf-8") as file:
        rows = [(row["text"], bool(row["label"])) for row in map(json.loads, file)]
    random.Random(0).shuffle(rows)
    half = len(rows) // 2
    return {"tuning": rows[:half], "held-out": rows[half:], "all": rows}[part]


def language_of(name):
    code = name.rpartition("-")[2]
    return code if code in known_languages() else "en"


def disguised_set(texts, filters):
    """Words of `texts` that every filter blocks as they stand, under two or three disguises."""
    seen = set(re.findall(r"\b[a-z]{5,}\b", " ".join(texts).lower()))
    words = [word for word in sorted(seen) if all(blocks(word) for blocks in filters)]
    rng = random.Random(0)
    chosen = rng.choices(words, k=DISGUISED_WORDS) if words else []
    return [
        (f"you are a {disguised(word, rng.choice([2, 3]), rng)} today", True) for word in chosen
    ]


def score(blocks, rows):
    """F1, then the shares of offensive and of other rows blocked; or just the first share."""
    counts = Counter((label, bool(blocks(text))) for text, label in rows)
    caught, missed = counts[True, True], counts[True, False]
    wrong, passed = counts[False, True], counts[False, False]
    recall = f"{caught / max(caught + missed, 1):.0%}"
    if not wrong + passed:
        return recall
    f1 = 200 * caught / max(2 * caught + missed + wrong, 1)
    return f"{f1:.1f} ({recall}, {wrong / (wrong + passed):.1%})"


def print_table(arguments):
    paths = sorted(arguments.folder.glob("*.jsonl"))
    if not paths:
        raise SystemExit(f"{arguments.folder} holds no .jsonl file")
    sets = {path.stem: read_set(path, arguments.part) for path in paths}
    builders = {name: cache(build) for name, build in FILTERS.items()}
    english = (text for name in sets if language_of(name) == "en" for text, _ in sets[name])
    if rows := disguised_set(english, [build("en") for build in builders.values()]):
        sets["disguised"] = rows
    print("| Filter |", " | ".join(f"{name}, {len(sets[name]):,} rows" for name in sets), "|")
    print("|---" * (1 + len(sets)) + "|")
    for (package, options), build in builders.items():
        filters = [build(language_of(name)) for name in sets]
        cells = [
            score(blocks, rows) if blocks else "no list"
            for blocks, rows in zip(filters, sets.values(), strict=True)
        ]
        print(f"| {package} {version(package)}{options} |", " | ".join(cells), "|", flush=True)


def print_false_alarms(arguments):
    """Prints each flagged line, to be read: ordinary text holds some true matches as well."""
    if arguments.words:
        guard = KeywordFilter(arguments.words)
    else:
        guard = KeywordFilter.builtin(*(arguments.builtin or known_languages()))
    texts = {
        path: path.read_text(encoding="utf-8", errors="replace").splitlines()
        for path in arguments.files
    } or {kind: machine_lines(kind) for kind in MACHINE_TEXT}
    flagged = 0
    for name, lines in texts.items():
        for line in filter(guard.blocks, lines):
            flagged += 1
            print(f"{name}: {guard.find(line)[0].entry!r} in {line!r}")
    print(f"{flagged:,} of {sum(map(len, texts.values())):,} lines")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    commands = parser.add_subparsers(required=True)
    labelled = commands.add_parser("labelled", help="score each filter on labelled sets")
    labelled.add_argument("folder", type=Path)
    labelled.add_argument("--part", choices=["tuning", "held-out", "all"], default="all")
    labelled.set_defaults(run=print_table)
    ordinary = commands.add_parser("ordinary", help="print the lines that a list flags")
    lists = ordinary.add_mutually_exclusive_group()
    lists.add_argument("--builtin", action="append", metavar="LANGUAGE", help="default: all")
    lists.add_argument("--words", type=read_words, metavar="LIST")
    ordinary.add_argument("files", type=Path, nargs="*", help="default: generated machine text")
    ordinary.set_defaults(run=print_false_alarms)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
