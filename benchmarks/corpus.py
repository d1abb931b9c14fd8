"""The texts and word lists that are timed. Every choice is seeded, so runs are comparable.

A folder may supply `texts/NAME.txt` and `words/LANGUAGE.txt`, for the names and languages in KINDS.
Prose that it lacks is made from the word frequencies in the `wordfreq` package.
"""

import random
import sysconfig
import unicodedata
from functools import cache
from pathlib import Path

import wordfreq

from .machine_text import MACHINE_TEXT, machine_lines
from .peers import automaton_of

# Kind of text: the file it is read from, and the language of the lists run against it.
KINDS = {
    "ascii": ("chat", "en"),
    "curly": ("chat", "en"),
    "emoji": ("chat", "en"),
    "russian": ("ru", "ru"),
    "chinese": ("zh", "zh"),
    "korean": ("ko", "ko"),
    "hindi": ("hi", "hi"),
    "french": ("fr", "fr"),
    "code": ("code", "en"),
    **{kind: (kind, "en") for kind in MACHINE_TEXT},
}
MACHINE_KINDS = tuple(MACHINE_TEXT)
# The kinds of a group share their lists, since a peer can take many seconds to build one.
SHARING_LISTS = (("ascii", "curly", "emoji"), ("numbers", "headers", "log", "json"))
# A processor learns a repeated text by heart, so each pass reads many.
TEXTS_A_PASS = {100: 2000, 2000: 300, 100_000: 20}
ENGLISH_DICTIONARY = Path("/usr/share/dict/american-english-huge")
CODE_MODULES = ("argparse", "difflib", "inspect", "tarfile")
COMMON_WORDS = 8000
CURLY = str.maketrans({"'": "’", '"': "”", "-": "–"})
WIDE_CHARACTERS = {"curly": "’—“”", "emoji": "😀🎉👍🚀"}


class Corpus:
    def __init__(self, folder: Path | None = None):
        self.folder = folder
        self.lines = cache(self._lines)
        self.texts = cache(self._texts)
        self.entries = cache(self._entries)
        self.absent_words = cache(self._absent_words)

    def describe(self) -> str:
        texts = {f"texts/{name}.txt" for name, _ in KINDS.values()}
        lists = {f"words/{language}.txt" for _, language in KINDS.values()}
        names = ", ".join(f"`{name}`" for name in sorted(texts | lists) if self._supplied(name))
        dictionary = "Debian's `wamerican-huge`" if ENGLISH_DICTIONARY.exists() else "`wordfreq`"
        return f"supplied files: {names or 'none'}; English dictionary: {dictionary}"

    def _supplied(self, name: str) -> list[str] | None:
        if self.folder is None or not (self.folder / name).exists():
            return None
        lines = (self.folder / name).read_text(encoding="utf-8-sig").splitlines()
        return [line.rstrip() for line in lines if line.strip()]

    def _lines(self, kind: str) -> list[str]:
        name, language = KINDS[kind]
        lines = self._supplied(f"texts/{name}.txt") or default_lines(kind)
        if language == "en":
            lines = [line.encode("ascii", "ignore").decode() for line in lines]
        return [line.translate(CURLY) for line in lines] if kind == "curly" else lines

    def _texts(self, kind: str, length: int) -> list[str]:
        """Different texts of exactly `length` characters, each of lines drawn at random."""
        rng = random.Random(f"{kind} {length}")
        lines, texts = self.lines(kind), []
        for _ in range(TEXTS_A_PASS[length]):
            text = ""
            while len(text) < length:
                line = rng.choice(lines)
                if kind in WIDE_CHARACTERS and (not text or rng.random() < 0.3):
                    # Early in the line, so that even a short text is a wide `str`.
                    cut = line.find(" ", 0, length // 2) + 1
                    line = line[:cut] + rng.choice(WIDE_CHARACTERS[kind]) + line[cut:]
                text += line + "\n"
            texts.append(text[:length])
        return texts

    def _entries(self, kind: str, size: int | str) -> tuple[str, ...]:
        """A list with no entry that occurs in texts of this kind. A size is a count or "real"."""
        if kind != group_of(kind)[0]:
            return self.entries(group_of(kind)[0], size)
        if size != "real" and size > 50:
            return tuple(self.absent_words(kind)[:size])
        supplied = self._supplied(f"words/{KINDS[kind][1]}.txt")
        real = self._absent(kind, supplied) if supplied else stand_in_list(self.absent_words(kind))
        return tuple(real if size == "real" else random.Random(size).sample(real, size))

    def _absent_words(self, kind: str) -> list[str]:
        return self._absent(kind, dictionary(KINDS[kind][1]))

    def _absent(self, kind: str, words: list[str]) -> list[str]:
        text = "\n".join(line for member in group_of(kind) for line in self.lines(member)).lower()
        forms = "\n".join([text, *(unicodedata.normalize(f, text) for f in ("NFKC", "NFKD"))])
        present = {word for _, word in automaton_of(word.lower() for word in words).iter(forms)}
        return [word for word in words if word.lower() not in present]


def group_of(kind: str) -> tuple[str, ...]:
    return next((group for group in SHARING_LISTS if kind in group), (kind,))


def default_lines(kind: str) -> list[str]:
    if kind in MACHINE_TEXT:
        return machine_lines(kind)
    return source_code() if kind == "code" else sentences(KINDS[kind][1])


@cache
def dictionary(language: str) -> list[str]:
    """Distinct lower-case words, in a random order."""
    if language == "en" and ENGLISH_DICTIONARY.exists():
        words = ENGLISH_DICTIONARY.read_text(encoding="utf-8").lower().split()
    else:
        words = wordfreq.iter_wordlist(language)
    kept = sorted({word for word in words if len(word) > 1 and is_native(word, language)})
    random.Random(language).shuffle(kept)
    return kept


def is_native(word: str, language: str) -> bool:
    if language in ("en", "fr"):
        return word.isalpha() and (word.isascii() or language == "fr")
    return min(word) >= "Ѐ" and unicodedata.is_normalized("NFKC", word) and word.isprintable()


def sentences(language: str) -> list[str]:
    """Lines of common words, drawn as often as people use them."""
    rng = random.Random(language)
    frequencies = wordfreq.get_frequency_dict(language, "small")
    words = [w for w in frequencies if w.isascii() == (language == "en") or language == "fr"]
    words = words[:COMMON_WORDS]
    drawn = rng.choices(words, [frequencies[word] for word in words], k=80_000)
    space, comma, stops = ("", "，", "。。。？") if language == "zh" else (" ", ", ", "...?")
    lines = []
    while len(drawn) > 30:
        clauses = [space.join(drawn.pop() for _ in range(rng.randint(4, 12))) for _ in range(2)]
        lines.append(comma.join(clauses).capitalize() + rng.choice(stops))
    return lines


def source_code() -> list[str]:
    library = Path(sysconfig.get_path("stdlib"))
    modules = [(library / f"{name}.py").read_text(encoding="utf-8") for name in CODE_MODULES]
    return [line for module in modules for line in module.splitlines() if line.strip()]


def stand_in_list(words: list[str]) -> list[str]:
    """400 entries shaped like a moderation list: short words, some phrases and one emoji."""
    short = [word for word in words if len(word) <= 9]
    phrases = [f"{a} {b}" for a, b in zip(short[300:399], short[400:499], strict=True)]
    return [*short[:300], *phrases, "🦑"]


def spliced_words(language: str, count: int) -> list[str]:
    """More words than a dictionary has: the start of one word with the end of another."""
    rng, words, made = random.Random(count), dictionary(language), {}
    while len(made) < count:
        head, tail = rng.choices(words, k=2)
        made[head[: (len(head) + 1) // 2] + tail[len(tail) // 2 :]] = None
    return list(made)


def plant(texts: list[str], entries: tuple[str, ...], every: int) -> list[str]:
    """The texts with an entry, as a word of its own, somewhere in each `every` characters."""
    rng, planted = random.Random(every), []
    for text in texts:
        pieces = []
        for start in range(0, len(text), every):
            piece, entry = text[start : start + every], rng.choice(entries)
            if rng.random() < 0.5 and entry.upper().lower() == entry:
                entry = entry.upper()
            cut = rng.randint(0, max(0, len(piece) - len(entry) - 2))
            pieces.append(f"{piece[:cut]} {entry} {piece[cut + len(entry) + 2 :]}")
        planted.append("".join(pieces))
    return planted
