"""Puts words under disguises mechanically, for measuring what KeywordFilter catches.

A disguise takes and returns a word's letters, each a string. They apply in the order of DISGUISES.
"""

import random
import unicodedata

LEET = {"a": "4@", "b": "8", "e": "3", "g": "9", "i": "1!", "l": "1", "o": "0", "s": "5$", "t": "7"}
LOOKALIKES = dict(zip("abcehijkmopstxy", "аЬсеһіјκмοрѕтху", strict=True))
ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u0327\u0336"
INVISIBLES = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
STYLED_A = "ａ𝐚𝓪𝕒𝖺𝚊ⓐ"


def some(letters, rng, eligible, change):
    """Changes up to half of the letters: with no plain ones left, a word is a number or foreign."""
    places = [place for place, letter in enumerate(letters) if eligible(letter)]
    count = min(len(places), rng.randint(1, len(letters) // 2))
    chosen = rng.sample(places, count)
    return [change(letter) if at in chosen else letter for at, letter in enumerate(letters)]


def is_plain(letter):
    return letter.isascii() and letter.isalpha()


def leet(letters, rng):
    return some(letters, rng, LEET.__contains__, lambda letter: rng.choice(LEET[letter]))


def lookalikes(letters, rng):
    return some(letters, rng, LOOKALIKES.__contains__, LOOKALIKES.get)


def styles(letters, rng):
    offset = ord(rng.choice(STYLED_A)) - ord("a")
    return [chr(ord(letter) + offset) if is_plain(letter) else letter for letter in letters]


def case(letters, rng):
    return some(letters, rng, str.isalpha, str.upper)


def accents(letters, rng):
    def accented(letter):
        return unicodedata.normalize(rng.choice(["NFC", "NFD"]), letter + rng.choice(ACCENTS))

    return some(letters, rng, str.isalpha, accented)


def repeats(letters, rng):
    at = rng.randrange(len(letters))
    return [*letters[:at], *[letters[at]] * rng.randint(3, 6), *letters[at + 1 :]]


def invisibles(letters, rng):
    return some(letters, rng, bool, lambda letter: letter + rng.choice(INVISIBLES))


def emphasis(letters, rng):
    at, mark = rng.randrange(1, len(letters)), rng.choice(["*", "**", "_", "__", "~~", "`"])
    marked = [*letters[:at], mark + letters[at], *letters[at + 1 :]]
    return [*marked[:-1], marked[-1] + mark]


def spacing(letters, rng):
    return [rng.choice([" ", ".", "-", "_", "/", "*", ". ", " - "]).join(letters)]


DISGUISES = (leet, lookalikes, styles, case, accents, repeats, invisibles, emphasis, spacing)


def disguised(word: str, count: int, rng: random.Random) -> str:
    """`word`, of four letters or more, under `count` disguises at once."""
    chosen, letters = rng.sample(DISGUISES, count), list(word)
    for disguise in DISGUISES:
        if disguise in chosen:
            letters = disguise(letters, rng)
    return "".join(letters)
