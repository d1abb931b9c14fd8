"""The canonically equivalent spellings of an entry.

Text is folded a code point at a time and never composed, so the entry is expanded instead.
Normalisation here uses the pinned tables; `unicodedata` would vary with the Python.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from math import prod

from wordgate._core.text.fold import Fold
from wordgate._tables import load

MAX_SPELLINGS = 64
TONE_MARKS = "\u0300\u0301\u0303\u0309\u0323"

_decomposed = load("decomposed")
_attaching = load("attaching")


def other_spellings(entry: str, folded: str, fold: Fold) -> set[str]:
    """The other folded strings that count as `entry`.

    Both sides of the fold are expanded: it can make letters that compose, or lose a mark.
    """
    found: set[str] = set()
    for source in (entry,) if entry == folded else (entry, folded):
        if _decomposed.touches(source) or _attaching.touches(source):
            found.update(map(fold.apply, _equivalents(source)))
    found.discard(folded)
    return found


def _equivalents(text: str) -> Iterator[str]:
    clusters = _clusters(text)
    choices = list(map(_cluster_spellings, clusters))
    if prod(map(len, choices)) <= MAX_SPELLINGS:
        return map("".join, product(*choices))
    composed = "".join(map(_compose, clusters))
    return iter((composed, "".join(clusters), "".join(map(_tones_apart, composed))))


def _clusters(text: str) -> list[str]:
    """The NFD of `text`, cut wherever nothing composes or moves across the cut."""
    clusters: list[list[str]] = []
    for char in _decomposed.apply(text):
        if not (clusters and _attaching.touches(char)):
            clusters.append([])
        clusters[-1].append(char)
    return [_in_canonical_order("".join(cluster)) for cluster in clusters]


@lru_cache(maxsize=4096)
def _cluster_spellings(cluster: str) -> frozenset[str]:
    """All that composing and swapping neighbours reach, or any more than MAX_SPELLINGS of them."""
    found, pending = {cluster}, [cluster]
    while pending and len(found) <= MAX_SPELLINGS:
        text = pending.pop()
        for at in range(len(text) - 1):
            pair = text[at : at + 2]
            parts = _nfd(pair)
            swapped = pair[::-1] if _nfd(pair[::-1]) == parts else pair
            for changed in {_composites().get(parts, pair), swapped} - {pair}:
                if (spelling := text[:at] + changed + text[at + 2 :]) not in found:
                    found.add(spelling)
                    pending.append(spelling)
            if len(found) > MAX_SPELLINGS:
                break
    return frozenset(found)


@cache
def _composites() -> dict[str, str]:
    chars = load("composites").sources()
    return dict(zip(map(_decomposed.apply, chars), chars, strict=True))


def _combining_class(char: str) -> int:
    return ord(_attaching.apply(char)) if _attaching.touches(char) else 0


@lru_cache(maxsize=4096)
def _in_canonical_order(text: str) -> str:
    keys, starters = [], 0
    for index, char in enumerate(text):
        combining_class = _combining_class(char)
        starters += not combining_class
        keys.append((starters, combining_class, index))
    return "".join(text[index] for _, _, index in sorted(keys))


def _nfd(text: str) -> str:
    return _in_canonical_order(_decomposed.apply(text))


@lru_cache(maxsize=4096)
def _compose(decomposed: str) -> str:
    """The NFC of a text in NFD."""
    chars: list[str] = []
    starter = None
    for char in decomposed:
        combining_class = _combining_class(char)
        if (
            starter is not None
            and (starter == len(chars) - 1 or _combining_class(chars[-1]) < combining_class)
            and (composite := _composites().get(_nfd(chars[starter] + char)))
        ):
            chars[starter] = composite
            continue
        if not combining_class:
            starter = len(chars)
        chars.append(char)
    return "".join(chars)


@lru_cache(maxsize=4096)
def _tones_apart(char: str) -> str:
    """The composed letter and then its tone marks, as Vietnamese keyboards type it."""
    parts = _nfd(char)
    letter = "".join(part for part in parts if part not in TONE_MARKS)
    apart = _compose(letter) + "".join(part for part in parts if part in TONE_MARKS)
    return apart if _nfd(apart) == parts else char
