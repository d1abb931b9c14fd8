"""The policy and the text that the gateway's benchmarks share."""

import random
import string

PATH = "/v1/chat/completions"
SENTENCES = (
    "The library closes early on Fridays, so return the atlas before noon.",
    "Could you summarise the second chapter and list its three main claims?",
    "A sorted array lets binary search halve the range at every step.",
    'She said "bring the blue folder" and hurried towards the platform.\n',
    "Preheat the oven, whisk the eggs, and fold in the flour gently.",
    "Quarterly revenue grew by 12%, while shipping costs stayed flat.\n",
)
WORDS = " ".join(SENTENCES).split(" ")


def prose(rng: random.Random, length: int) -> str:
    return " ".join(rng.choices(WORDS, k=length // 3))[:length]


def config() -> tuple[dict, str]:
    """A word filter at both stages, and one of its entries.

    The entries begin as the text's words do, so that streams often have something to hold back.
    """
    rng = random.Random(0)
    entries = [
        rng.choice(WORDS)[:3] + "".join(rng.choices(string.ascii_lowercase, k=4)) + "z"
        for _ in range(400)
    ]
    plugins = [
        {"name": "word-filter", "stage": stage, "config": {"blocked_words": entries}}
        for stage in ("before_request", "after_request")
    ]
    return {"plugins": plugins}, entries[0]
