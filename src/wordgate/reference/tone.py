"""ToneValidator: the first of five rules that applies to the folded text names its tone."""

import re
from collections.abc import Iterable

from wordgate import Tone
from wordgate.reference.folds import fold_text, unmarked_caseless

SHORT_PIECE = 5  # a piece with fewer tokens than this is short
KEYWORDS = {
    Tone.PROFESSIONAL: "please|thank you|kindly|regards|sincerely",
    Tone.CASUAL: "hey|cool|awesome|yeah|nah",
    Tone.FRIENDLY: "hi|hello|thanks|appreciate",
    Tone.FORMAL: "furthermore|moreover|consequently|therefore",
}


class ToneValidator:
    def __init__(self, allowed_tones: Iterable[Tone]) -> None:
        self.allowed_tones = tuple(allowed_tones)

    def blocks(self, text: str) -> bool:
        return self.detect(text) not in self.allowed_tones

    def detect(self, text: str) -> Tone:
        text = fold_text(text, unmarked_caseless)
        pieces = _java_split(r"[.!?]", text)
        if "!" in text and any(len(_java_split(r"\s+", piece)) < SHORT_PIECE for piece in pieces):
            return Tone.EXCITED
        for tone, keywords in KEYWORDS.items():
            if re.search(rf"\b(?:{keywords})\b", text, re.ASCII):
                return tone
        return Tone.NEUTRAL


def _java_split(pattern: str, text: str) -> list[str]:
    """Java's `String.split`: a leading empty piece stays, and all trailing ones go."""
    pieces = re.split(pattern, text, flags=re.ASCII)
    if len(pieces) > 1:
        while pieces and not pieces[-1]:
            pieces.pop()
    return pieces
