"""ToneValidator: the first of five rules that applies to the folded text names its tone.

Keywords that replace a tone's own are matched as KeywordFilter matches its entries.
"""

import re
from collections.abc import Iterable, Mapping

from wordgate import Tone
from wordgate.reference.folds import fold_text, origins, unmarked_caseless
from wordgate.reference.keyword import KeywordFilter

SHORT_PIECE = 5  # a piece with fewer tokens than this is short
KEYWORDS = {
    Tone.PROFESSIONAL: "please|thank you|kindly|regards|sincerely",
    Tone.CASUAL: "hey|cool|awesome|yeah|nah",
    Tone.FRIENDLY: "hi|hello|thanks|appreciate",
    Tone.FORMAL: "furthermore|moreover|consequently|therefore",
}


class ToneValidator:
    def __init__(
        self, allowed_tones: Iterable[Tone], *, keywords: Mapping[Tone, Iterable[str]] | None = None
    ) -> None:
        self.allowed_tones = tuple(allowed_tones)
        self._own = {tone: KeywordFilter(words) for tone, words in (keywords or {}).items()}

    def blocks(self, text: str) -> bool:
        return self.detect(text) not in self.allowed_tones

    def detect(self, text: str) -> Tone:
        return self.explain(text)[0]

    def explain(self, text: str) -> tuple[Tone, int, int]:
        folded, places = fold_text(text, unmarked_caseless), origins(text, unmarked_caseless)
        if "!" in folded and (piece := _short_piece_start(folded)) is not None:
            start = places[piece - 1] + 1 if piece else 0
            marks = [place for place, char in zip(places, folded, strict=True) if char == "!"]
            mark = next((place for place in marks if place >= start), marks[-1])
            return Tone.EXCITED, min(start, mark), min(max(start, mark) + 1, len(text))
        for tone, keywords in KEYWORDS.items():
            if tone in self._own:
                for _, start, end in self._own[tone].find(text):
                    return tone, start, end
            elif found := re.search(rf"\b(?:{keywords})\b", folded, re.ASCII):
                return tone, places[found.start()], places[found.end() - 1] + 1
        return Tone.NEUTRAL, 0, 0


def _short_piece_start(text: str) -> int | None:
    start = 0
    for piece in _java_split(r"[.!?]", text):
        if len(_java_split(r"\s+", piece)) < SHORT_PIECE:
            return start
        start += len(piece) + 1
    return None


def _java_split(pattern: str, text: str) -> list[str]:
    """Java's `String.split`: a leading empty piece stays, and all trailing ones go."""
    pieces = re.split(pattern, text, flags=re.ASCII)
    if len(pieces) > 1:
        while pieces and not pieces[-1]:
            pieces.pop()
    return pieces
