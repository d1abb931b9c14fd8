"""The reader of request and response bodies. An input is a byte that picks a route, then a body."""

import json
import re
from pathlib import Path

from wordgate import Policy

WORD = "secret"
STAGES = ("before_request", "after_request")
POLICY, MASKING = (
    Policy.from_dict(
        {
            "plugins": [
                {"name": name, "stage": STAGES, "mode": mode, "config": {option: [WORD]}}
                for name, option in (("word-filter", "blocked_words"), ("keyword-filter", "words"))
            ]
        }
    )
    for mode in ("block", "mask")
)
MAY_BE_DATA = re.compile(r"(?is)data:.*|[\w+/=\\\r\n-]{16,}")
PATHS = ("/v1/chat/completions", "/v1/responses", "/v1/messages", "/v1/completions", "/other")
ROUTES = [
    *((stage, path) for stage in STAGES for path in PATHS),
    *((STAGES[0], f"/v1/{end}") for end in ("embeddings", "images/generations", "audio/speech")),
]
VECTORS = Path(__file__).parent.parent / "tests" / "vectors" / "bodies.jsonl"
SEEDS = [
    bytes([ROUTES.index(route)]) + json.dumps(row["body"]).encode()
    for row in map(json.loads, VECTORS.read_bytes().splitlines())
    if (route := (row["stage"], row["path"])) in ROUTES
] + [b'\0{"a":["sec\\u0072et","\\ud83d",1e5,{"\\\\u0073ecret":null}]}']


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in([*value, *value.values()])
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def check(data):
    stage, path = ROUTES[sum(data[:1]) % len(ROUTES)]
    body = data[1:]

    def verdict(body, path=path):
        judge = POLICY.check_request if stage == STAGES[0] else POLICY.check_response
        rejection = judge(body, path=path)
        assert rejection is None or rejection.status != 500, "the reader raised"
        assert rejection is None or WORD not in json.dumps(rejection.body)
        return rejection

    from_bytes = verdict(body)
    masked = (MASKING.inspect_request if stage == STAGES[0] else MASKING.inspect_response)(
        body, path
    )
    assert (masked.body is body and not masked.rejection) == (from_bytes is None)
    if masked.rejection:
        assert masked.rejection.status != 500, "the masking raised"
    else:
        left = masked.body.replace(b"*", b"x")  # KeywordFilter may read a star as a letter
        assert not (left != body and WORD.encode() in left and verdict(left)), "the word is left"
    try:
        text = body.decode("utf-8-sig")
        parsed = json.loads(text)
        holds_word = any(WORD in MAY_BE_DATA.sub(" ", string) for string in strings_in(parsed))
    except (ValueError, RecursionError):
        assert from_bytes or not body.strip(), "a body that does not parse was passed"
        return
    if holds_word:
        call = {"type": "function", "function": {"name": "f", "arguments": text}}
        message = {"role": "assistant", "tool_calls": [call]}
        chat = (
            {"messages": [message]} if stage == STAGES[0] else {"choices": [{"message": message}]}
        )
        assert verdict(chat, PATHS[0]), "a word in a tool's arguments was passed"
    if isinstance(parsed, dict):
        if from_bytes is None or from_bytes.message.endswith("content policy"):
            assert verdict(parsed) == from_bytes, "bytes and parsed JSON differ"
        assert verdict({**parsed, "added_next_year": WORD}), "a word in a new field was passed"
