"""What the raw characters around a match of KeywordFilter say about it."""

import re

LOOK_BACK = 192
SHORTEST_BASE64 = 64
SHORTEST_HEX = 16

_BASE64 = "[A-Za-z0-9+/_-]"
_HEX = "[0-9A-Fa-f]"
_UUID = re.compile("-".join(_HEX * length for length in (8, 4, 4, 4, 12)))
_DAY_AND_HOUR = re.compile("-[0-9][0-9]T[0-9][0-9]:")  # of a timestamp
_FIRST_FOLDER = re.compile("/{0,2}[A-Za-z][a-z]{2,15}/")
# How much likelier each letter is in random text than in words.
_LETTER_SCORES = {
    **dict.fromkeys("jqxz", 4),
    **dict.fromkeys("bfghkvwy", 1),
    **dict.fromkeys("cdlmpu", 0),
    **dict.fromkeys("aeinorst", -2),
}


def lies_in_data(text: str, first: int, last: int) -> bool:
    """Whether the characters from `first` to `last` lie in a timestamp, UUID, hash or base64."""
    start, end = _stretch(_BASE64, text, last, LOOK_BACK, SHORTEST_BASE64)
    if first < start or last >= end:
        return False
    if _DAY_AND_HOUR.fullmatch(text, max(first - 1, 0), last + 2):
        return True
    if any(_UUID.match(text, at) for at in range(max(last - 35, 0), first + 1)):
        return True
    return _lies_in_hash(text, first, last) or _lies_in_base64(text, first, last, start, end)


def is_emphasised(text: str, first: int, last: int) -> bool:
    """Whether the nearest stars before a match, on its line, open emphasis: `**said he**`."""
    floor = max(last - LOOK_BACK, 0)
    stars = re.compile(r"\*+(?=[^*\n]*\Z)").search(text[:first], floor)
    if not stars or text[stars.end()] in " \t\r\n.,;:!?)":
        return False
    return not re.fullmatch("[A-Za-z0-9]", text[: stars.start()][-1:])


def _stretch(alphabet: str, text: str, at: int, behind: int, ahead: int) -> tuple[int, int]:
    """How far characters of `alphabet` go on before `at`, and from it, within a limit each way."""
    start = end = at
    while start > max(at - behind, 0) and re.match(alphabet, text[start - 1]):
        start -= 1
    while end < at + ahead and re.match(alphabet, text[end : end + 1]):
        end += 1
    return start, end


def _lies_in_hash(text: str, first: int, last: int) -> bool:
    start, end = _stretch(_HEX, text, last + 1, last + 1 - first + SHORTEST_HEX, SHORTEST_HEX)
    digits = sum(map(str.isdigit, text[start:end]))
    return start <= first and end - start >= SHORTEST_HEX and 4 <= digits < end - start


def _lies_in_base64(text: str, first: int, last: int, start: int, end: int) -> bool:
    is_path = text[:start].endswith(".") or _FIRST_FOLDER.match(text, start, end)
    if is_path and start > last - LOOK_BACK:  # each part of a path is judged alone
        start, end = _stretch("[A-Za-z0-9+_-]", text, last, SHORTEST_BASE64, SHORTEST_BASE64)
    start = max(start, last - SHORTEST_BASE64)
    padded = "    " + text
    # Base64 writes bytes that repeat as four characters that repeat, and these say nothing.
    scored = [at for at in range(start, end) if text[at] != padded[at]]
    chars = "".join(text[at] for at in scored)
    if first < start or end - start < SHORTEST_BASE64 or len(scored) < 48:
        return False
    # Without both cases, a word beside a hash would pass for base64.
    has_both_cases = min(sum(map(str.isupper, chars)), sum(map(str.islower, chars))) >= 10
    score = sum(_score(padded[at + 3], text[at]) for at in scored)
    return has_both_cases and score / len(scored) > -1 / 8


def _score(before: str, char: str) -> int:
    """Words keep to common letters, one case and no digits; random text does not."""
    before = before if before.isascii() else " "
    if char.isdigit():
        return 3 if before.isalpha() else -1
    if not char.isalpha():
        return 0 if char == "+" else -3
    score = _LETTER_SCORES[char.lower()]
    if before.isdigit() or (before.islower() and char.isupper()):
        return score + 3
    return score - 2 if before.islower() else score
