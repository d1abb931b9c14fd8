"""Vectors, strategies and checks that the guards' tests share."""

import json
import warnings
from pathlib import Path

from hypothesis import strategies as st

import wordgate
from wordgate import reference
from wordgate.reference import folds

WORD_OPTIONS = [
    {"case_sensitive": case_sensitive, "normalize": normalize}
    for case_sensitive in (False, True)
    for normalize in (True, False)
]

# Small alphabets make matches and near misses frequent. Each aims at one part of the folds.
ALPHABETS = [
    "ab",
    "abAB \n",
    "aAsSßẞſ\xad",
    "fiIİıﬁﬃ\u0307\u200b ",
    "eEéÉêệẹ\u0301\u0302\u0323 ",
    "σςΣαᾳάι\u0345\u0301",
    "дДаА \u200d",
    "한하\u1112\u1161\u11abㅎ ",
    "ガカｶﾞ\u3099机密",
    "aａ𝐚𐐀𐐨😀\U000e0061 ",
    "a\x00\ud83d\ude00\uffff\xff\u0100\x80",
    "\ufdfaصلى ا….´\xa0",
]


def vectors(name):
    path = Path(__file__).parents[1] / "vectors" / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def text_of(pieces, max_size=40):
    return st.lists(st.sampled_from(pieces), max_size=max_size).map("".join)


def is_usable(entry):
    """False for an entry that some fold leaves blank, which the guards refuse."""
    return all(
        folds.fold_text(entry, fold).strip()
        for fold in (folds.caseless, folds.nfkc_visible, folds.unmarked)
    )


def is_no_file(entries):
    """False if it could be taken for the lines of a file, which the guards refuse."""
    return sum(entry.endswith("\n") for entry in entries) < 2


@st.composite
def lists_and_texts(draw, max_size=40):
    """A word list, and a text made of its letters, its entries and their beginnings."""
    alphabet = list(draw(st.sampled_from(ALPHABETS)))
    lists = st.lists(text_of(alphabet, 6).filter(is_usable), min_size=1, max_size=6)
    entries = draw(lists.filter(is_no_file))
    pieces = [*alphabet, " ", "x", *entries, *(entry[:-1] for entry in entries)]
    return entries, draw(text_of(pieces, max_size))


def twins(name, *args, **options):
    """The guard of that name, and the reference's."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a phrase in a ProfanityFilter
        guard = getattr(wordgate, name)(*args, **options)
    return guard, getattr(reference, name)(*args, **options)


def assert_same_answers(guard, oracle, text):
    matches = oracle.find(text)
    assert guard.blocks(text) is bool(matches)
    assert guard.find(text) == matches
    assert guard.mask(text) == oracle.mask(text)
