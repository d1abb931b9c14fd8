"""The spellings in which an entry matches.

Text is folded a code point at a time and never composed, so the entry is expanded instead.
"""

from collections.abc import Iterator

from wordgate.reference.folds import Fold, fold_text, nfc, nfd

MAX_SPELLINGS = 64
TONE_MARKS = "\u0300\u0301\u0303\u0309\u0323"  # the five of Vietnamese


def spellings(entry: str, fold: Fold) -> set[str]:
    """The folded strings that count as `entry`.

    Both sides of the fold are expanded. Folding can make letters that compose (`ｶﾞ`), and it
    can lose an equivalence: `İ` folds to `i`, but its decomposed spelling keeps the dot.
    """
    sources = {entry, fold_text(entry, fold)}
    return {fold_text(each, fold) for source in sources for each in equivalents(source)}


def equivalents(text: str) -> set[str]:
    """`text` and its canonically equivalent spellings; past 64 of them, the four usual ones.

    Characters that NFC always replaces, such as the Kelvin sign, are not counted or produced:
    the fold replaces them too.
    """
    found = {nfd(text)}
    pending = list(found)
    while pending:
        for spelling in _one_step_from(pending.pop()):
            if spelling not in found:
                found.add(spelling)
                pending.append(spelling)
            if len(found) > MAX_SPELLINGS:
                return {text, nfc(text), nfd(text), "".join(map(_tones_apart, nfc(text)))}
    return found | {text}


def _one_step_from(text: str) -> Iterator[str]:
    """Each spelling made by composing two neighbours, or swapping two whose order is free."""
    for index in range(len(text) - 1):
        pair = text[index : index + 2]
        if len(nfc(pair)) == 1:
            yield text[:index] + nfc(pair) + text[index + 2 :]
        if pair[0] != pair[1] and nfd(pair[::-1]) == nfd(pair):
            yield text[:index] + pair[::-1] + text[index + 2 :]


def _tones_apart(char: str) -> str:
    """The composed letter and then its tone marks, if that spells the same character."""
    letter = "".join(part for part in nfd(char) if part not in TONE_MARKS)
    tones = "".join(part for part in nfd(char) if part in TONE_MARKS)
    apart = nfc(letter) + tones
    return apart if nfd(apart) == nfd(char) else char
