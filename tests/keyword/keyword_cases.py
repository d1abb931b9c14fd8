"""Makes lists and texts that are built to confuse KeywordFilter."""

import base64

from keyword_lines import tags

# Few letters, so that entries overlap and nearly match.
LETTERS = (
    "ails",
    "aeis",
    "bgoo",
    "sß1é",
    "аосйе",
    "ηνiвм",
    "机密a",
    "がキャカ",
    "사과관",
    "관사a",
    "เกา่",
    "कमा़",
    "a#$!*-",
    "aeiost",
    "ia'(",
    "heck",
    "10ai",
    "ab_+",
    "il",
    "eéèo",
    "ıiίσ",
    "机機干文",
    "バカーャ",
    "اأةكي",
    "face",
)
STAND_INS = {
    **{"a": "A4@аáα*ꓮ", "i": "I1!|іı*", "l": "LI1|ł", "s": "S5$ѕſꓢ", "e": "3ёé€*", "o": "0оσ०"},
    **{"b": "68вь", "g": "69", "ß": ["ss", "ẞ"], "а": "a4", "о": "o0", "с": "cС", "е": "e3ё"},
    **{"й": ["и\u0306", "и"], "η": "hnΗ", "ν": "nv", "в": "b8", "м": "m", "が": ["か\u3099"]},
    **{"é": "eÉ3e\u0323", "ı": "Ii", "ί": "ΙιΊ", "机": "機", "ا": "أٱ", "ة": "ه", "ك": "ک"},
    **{"과": ["\u1100\u116a"], "관": ["과\u11ab", "과\u200b\u11ab"], "カ": "ｶ"},
    **{" ": ["  ", "-", "_", "\n", ". ", " **", "\u00a0"]},
}
GAPS = (*" .-_*/|,+!'(=😀", "  ", ". ", " - ", "**", " * ", "…", "\n\n\n", "***", "**", "，", "$")
NOISE = (
    *"xaiuI15ж字ーकดꓮ。「\u200b\u0301\u0306\u0323\u093e\u11ab\u1161\ufdfaﬁ½™\uffff\ud800\0",
    *(
        *GAPS,
        " ",
        " ",
        " ",
        " a ",
        " x ",
        " an ordinary word ",
        "कीं",
        "\u200b\u093e\u200b\u200b",
        tags("x"),
        tags(" "),
    ),
)


def spelt(entry, rng):
    """`entry`, under a mixture of disguises that may go too far."""
    rate, gap = rng.choice([0, 0.1, 0.3, 0.3]), rng.choice(GAPS) if rng.random() < 0.3 else ""
    stars, letters = rng.choice([0, 0, 0, 0.4]), []
    for letter in entry:
        if rng.random() < 2 * rate:
            letter = rng.choice(STAND_INS.get(letter, letter))
        if rng.random() < stars:
            letter = "*"
        letters += (
            rng.choice([[letter] * 3, [letter * 3], [letter * 2]])
            if rng.random() < rate
            else [letter]
        )
        if rng.random() < rate / 2:
            letters[-1] += rng.choice(NOISE)
    text = gap.join(letters)
    return tags(text) if text.isascii() and rng.random() < 0.05 else text


def noise(rng):
    if rng.random() < 0.97:
        return rng.choice(NOISE)
    data = rng.randbytes(rng.choice([8, 16, 30, 60]))
    blob = base64.b64encode(data).decode()
    return rng.choice([data.hex(), blob, f"/{blob}+", f"a.com/{blob}", "-0a1b-" * 2 + "0" * 6])


def with_wildcards(entry, rng):
    return rng.choice(["", "", "*"]) + entry + rng.choice(["", "*"])


def confusing_case(rng, most_pieces=8):
    """Arguments for a guard, and some texts."""
    letters = "".join(rng.sample(LETTERS, rng.choice([1, 1, 2])))
    words = [
        rng.choice(letters[:2]) + "".join(rng.choices(letters, k=rng.randrange(4)))
        for _ in range(3)
    ]
    words += ["".join(rng.choices(letters, k=2)) + words[0], " ".join(rng.choices(words, k=2))]
    allow = [
        rng.choice(["", " "]).join(rng.choices(words, k=rng.randint(1, 2)))
        for _ in range(rng.randrange(3))
    ]
    words.append(letters[0] + "".join(rng.choices(letters, k=rng.randint(3, 6))))
    texts = [
        "".join(
            spelt(rng.choice(words + allow), rng) if rng.random() < 0.4 else noise(rng)
            for _ in range(rng.randint(1, most_pieces))
        )
        for _ in range(8)
    ]
    words = rng.sample(words, rng.randint(1, 5))
    if rng.random() < 0.5:
        words, allow = ([with_wildcards(entry, rng) for entry in each] for each in (words, allow))
    arguments = {"words": words, "allow": allow}
    return arguments | {"disguises": rng.random() < 0.85}, texts
