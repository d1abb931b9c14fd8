"""Mutates JSON a token at a time. Changing bytes alone seldom gets past the parser."""

import contextlib
import json
import random
import re

import atheris

TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*"(:?)|-?\d+|true|false|null')


def json_mutator(seeds):
    """Swaps in the keys and values, whole objects included, that are found in `seeds`."""
    keys, values = set(), {b"[]", b"{}", b"-1", b"0.0", b"true", b'""', b"[[1]]"}
    for seed in seeds:
        for token in TOKEN.finditer(seed):
            (keys if token[1] else values).add(token[0])
        text = seed.decode("latin-1")
        for opening in re.finditer(r"[\[{]", text):
            with contextlib.suppress(ValueError):
                _, end = json.JSONDecoder().raw_decode(text, opening.start())
                values.add(seed[opening.start() : end])
    keys, values = sorted(keys), sorted(values)

    def mutate(data, max_size, seed):
        rng, tokens = random.Random(seed), list(TOKEN.finditer(data))
        if not tokens or rng.random() < 0.4:
            return atheris.Mutate(data, max_size)
        token = rng.choice(tokens)
        if not token[1]:
            new = rng.choice(values)
        elif rng.random() < 0.5:
            new = rng.choice(keys)
        else:
            new = rng.choice(keys) + rng.choice(values) + b"," + token[0]
        return (data[: token.start()] + new + data[token.end() :])[:max_size]

    return mutate
