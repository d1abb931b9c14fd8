"""Searches for the text that KeywordFilter is slowest on, by hill climbing.

A text is a short unit, repeated. Units are made of the characters that the rule treats specially,
and of pieces of the list's entries.
"""

import random
import time
from collections.abc import Callable, Sequence

SPECIAL = [
    *"||11!!$$**@+0345Iilsae  __.-/,'\n~",
    *"\u0301\u200b…‼ⅲﬃіѕ机\ufdfa",
    *(chr(0xE0000 + ord(char)) for char in "1|s* "),
]
FIRST_UNITS = [
    *("|||||||!||| ||||||||i|||||||||-|||||||||", "$", "1", "s*", "1 ", "s**e ", "ii|1_"),
    # Longer climbs ended near these.
    *("$a_|||*s$s$s$s$s$s$sssss$s$sss$s$s$s$s", "s*******s*~$$", "|**|c|c+c,c_ *c+c,c_ c c|c.c*+"),
]
LONGEST_UNIT = 40
TIMED_LENGTH = 1200


def repeated(unit: str, length: int) -> str:
    return (unit * (length // len(unit) + 1))[:length]


def cost(call: Callable[[str], object], unit: str) -> float:
    """Seconds for a text of this unit. The least of three tries leaves out most of the noise."""
    text, times = repeated(unit, TIMED_LENGTH), []
    for _ in range(3):
        start = time.perf_counter()
        call(text)
        times.append(time.perf_counter() - start)
    return min(times)


def mutated(unit: str, entries: Sequence[str], rng: random.Random) -> str:
    at, end = sorted(rng.choices(range(len(unit) + 1), k=2))
    entry = rng.choice(entries)
    new = rng.choice([*rng.choices(SPECIAL, k=5), rng.choice(entry), entry[:3], unit[at:end], ""])
    removed = rng.choice([0, 1, 1, end - at])
    return (unit[:at] + new + unit[at + removed :])[:LONGEST_UNIT] or unit


def slowest_unit(call: Callable[[str], object], entries: Sequence[str], steps: int, seed=0) -> str:
    """Climbs `steps` from each of FIRST_UNITS, and gives the worst that it reaches."""
    rng, peaks = random.Random(seed), []
    for unit in FIRST_UNITS:
        worst = cost(call, unit)
        for _ in range(steps):
            trial = mutated(unit, entries, rng)
            if cost(call, trial) > worst and (again := cost(call, trial)) > worst:
                unit, worst = trial, again
        peaks.append(unit)
    return max(peaks, key=lambda unit: cost(call, unit))
