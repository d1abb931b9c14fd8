"""Prints what KeywordFilter and other filters from PyPI catch, and what they wrongly block.

    pip install --group accuracy
    python -m benchmarks.accuracy

Each filter gets only the entries of the case, the allowed phrases if it takes any, and the
options that make it see through disguises. With `--words LIST FILE...` it also prints the lines
of ordinary text that KeywordFilter flags and a plain whole-word search does not.
"""

import argparse
import json
import random
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

import badwords
import better_profanity
import flashtext
import glin_profanity
import profanityfilter

import wordgate

from .disguises import disguised

VECTORS = Path(__file__).parent.parent / "tests" / "vectors" / "keyword_filter.jsonl"
DICTIONARY = Path("/usr/share/dict/american-english-huge")
DISGUISED_WORDS = 3000
LIST_SIZE = 50  # some of the filters take time in proportion to the list


def keyword_filter(words, allow):
    return wordgate.KeywordFilter(words, allow=allow).blocks


def badwords_py(words, allow):
    peer = badwords.ProfanityFilter()
    peer.init(languages=[])
    peer.clear_words()
    peer.add_words(words)
    peer.add_whitelist(allow)
    options = badwords.Options(split_on_punctuation=True, collapse_repeats=True, leetspeak=True)
    return lambda text: peer.is_profane(text, options)


def better(words, allow):
    peer = better_profanity.Profanity()
    peer.load_censor_words(list(words), whitelist_words=list(allow))
    return peer.contains_profanity


def flash(words, allow):
    peer = flashtext.KeywordProcessor()
    peer.add_keywords_from_list(list(words))
    return peer.extract_keywords


def glin(words, allow):
    options = {"custom_words": list(words), "whitelist": list(allow), "detect_leetspeak": True}
    return glin_profanity.Filter({"languages": ["none"], **options}).is_profane


def profanity_filter(words, allow):
    return profanityfilter.ProfanityFilter(custom_censor_list=list(words)).is_profane


FILTERS = {
    "wordgate": keyword_filter,
    "badwords-py": badwords_py,
    "better-profanity": better,
    "flashtext": flash,
    "glin-profanity": glin,
    "profanityfilter": profanity_filter,
}


def case_sets():
    """For each column, its cases: entries, allowed phrases and a text."""
    rows = [json.loads(line) for line in VECTORS.read_text(encoding="utf-8").splitlines()]
    labelled = {True: [], False: []}
    for row in rows:
        labelled[row["blocked"]].append((tuple(row["words"]), tuple(row["allow"]), row["text"]))
    rng = random.Random(0)
    dictionary = re.findall(r"^[a-z]{6,}$", DICTIONARY.read_text(encoding="utf-8"), re.MULTILINE)
    words, stacked = rng.sample(dictionary, DISGUISED_WORDS), []
    for first in range(0, DISGUISED_WORDS, LIST_SIZE):
        entries = tuple(words[first : first + LIST_SIZE])
        for entry in entries:
            text = f"you are a {disguised(entry, rng.choice([2, 3]), rng)} today"
            stacked.append((entries, (), text))
    return {
        "Lines caught": labelled[True],
        "Innocent lines blocked": labelled[False],
        "Stacked disguises caught": stacked,
    }


def print_table():
    sets = case_sets()
    print("| Filter |", " | ".join(f"{name}, of {len(sets[name]):,}" for name in sets), "|")
    print("|---" * (1 + len(sets)) + "|")
    for package, build in FILTERS.items():
        blocks = cache(build)
        cells = []
        for cases in sets.values():
            count = sum(bool(blocks(words, allow)(text)) for words, allow, text in cases)
            cells.append(f"{count:,}")
        print(f"| {package} {version(package)} |", " | ".join(cells), "|")


def print_false_alarms(words, paths):
    guard = wordgate.KeywordFilter(words)
    plain = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, words))})(?![^\W_])", re.I)
    lines = flagged = 0
    for path in paths:
        for line in path.read_text(encoding="utf-8", errors="replace").splitlines():
            lines += 1
            if guard.blocks(line) and not plain.search(line):
                flagged += 1
                print(f"{path}: {line!r}")
    print(f"{flagged:,} of {lines:,} lines")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--words", type=wordgate.read_words, metavar="LIST")
    parser.add_argument("files", type=Path, nargs="*", metavar="FILE")
    arguments = parser.parse_args()
    if arguments.words:
        print_false_alarms(arguments.words, arguments.files)
    else:
        print_table()
