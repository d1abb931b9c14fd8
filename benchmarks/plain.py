"""The profanity and tone rules in good plain Python: what a user would write instead."""

import re
import sys
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

TONE_KEYWORDS = {
    "Professional": ("please", "thank you", "kindly", "regards", "sincerely"),
    "Casual": ("hey", "cool", "awesome", "yeah", "nah"),
    "Friendly": ("hi", "hello", "thanks", "appreciate"),
    "Formal": ("furthermore", "moreover", "consequently", "therefore"),
}
TONE_PATTERNS = {
    tone: re.compile(rf"\b(?:{'|'.join(keywords)})\b", re.ASCII)
    for tone, keywords in TONE_KEYWORDS.items()
}
SENTENCE_END = re.compile(r"[.!?]")


@cache
def without_marks() -> list[int | None]:
    """A table for `str.translate`, which indexes a list faster than a dict."""
    dropped = {"Mn", "Mc", "Me", "Cf"}
    points = range(sys.maxunicode + 1)
    return [None if unicodedata.category(chr(point)) in dropped else point for point in points]


def normalise(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKD", text).translate(without_marks())
    return text.lower().replace("ı", "i").replace("ς", "σ")


def profanity_rule(entries: Iterable[str]) -> Callable[[str], bool]:
    words = {normalise(entry).encode() for entry in (*entries, "badword", "inappropriate")}
    # Unlike str.split, bytes.split cuts at ASCII whitespace only.
    return lambda text: not words.isdisjoint(normalise(text).encode().split())


def is_short(piece: str) -> bool:
    data = piece.encode()
    return len(data.split(None, 5)) + data[:1].isspace() < 5


def detect_tone(text: str) -> str:
    text = normalise(text)
    body = text.rstrip(".!?")
    if "!" in text and body and any(map(is_short, SENTENCE_END.split(body))):
        return "Excited"
    return next((tone for tone, rule in TONE_PATTERNS.items() if rule.search(text)), "Neutral")
