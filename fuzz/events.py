"""The screen of server-sent events. An input is a route, a chunk size, then the reply's bytes."""

import json
import re
from collections import defaultdict

from .payloads import MASKING, PATHS, POLICY, WORD

CHAT, RESPONSES, MESSAGES = PATHS[:3]


def chat(delta, finish=None):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def arguments(piece):
    return chat({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})


def output_text(piece):
    place = {"output_index": 0, "content_index": 0}
    return {"type": "response.output_text.delta", **place, "delta": piece}


def text_block(piece):
    delta = {"type": "text_delta", "text": piece}
    return {"type": "content_block_delta", "index": 0, "delta": delta}


def seed(path, events, newline):
    names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    frames = (f"{name}data: {json.dumps(e)}\n\n" for name, e in zip(names, events, strict=True))
    return bytes([PATHS.index(path), 6]) + "".join(frames).replace("\n", newline).encode()


SEEDS = [
    seed(path, events, newline) + b": ping\n\ndata: [DONE]\n\n"
    for pieces, newline in (
        (["a sec", "ret"], "\n"),
        (["sé sec", "re", "cy"], "\r\n"),
        (["se", "cre", "-t"], "\r"),
    )
    for path, events in (
        (CHAT, [*(chat({"content": piece}) for piece in pieces), chat({}, "stop")]),
        (
            CHAT,
            [chat({"reasoning_content": "se"}), *map(arguments, ['{"a":"\\u00', "73", *pieces])],
        ),
        (RESPONSES, [*map(output_text, pieces), {"type": "response.completed"}]),
        (MESSAGES, [*map(text_block, pieces), {"type": "ping"}, {"type": "message_delta"}]),
        (PATHS[-1], [{"text": piece} for piece in pieces]),
    )
]


def visible_texts(path, reply):
    """What a simple client would show, read as the HTML standard says."""
    texts, data = defaultdict(str), []
    for line in re.split(r"\r\n|\r|\n", reply.decode("utf-8-sig", "replace"))[:-1]:
        field, _, value = line.partition(":")
        if field == "data":
            data.append(value.removeprefix(" "))
        elif not line:
            try:
                channel, piece = piece_of(path, json.loads("\n".join(data)))
                texts[channel] += piece
            except (ValueError, LookupError, TypeError, RecursionError):
                pass
            data = []
    return list(texts.values())


def piece_of(path, event):
    if path == CHAT:
        return event["choices"][0]["index"], event["choices"][0]["delta"]["content"]
    if path == RESPONSES and event["type"] == "response.output_text.delta":
        return (event["output_index"], event["content_index"]), event["delta"]
    kinds = event["type"], event["delta"]["type"]
    if path == MESSAGES and kinds == ("content_block_delta", "text_delta"):
        return event["index"], event["delta"]["text"]
    raise LookupError


def screened(path, reply, step, policy=POLICY):
    screen, sent = policy.screen_events(path), b""
    for start in range(0, len(reply), step):
        sent += screen.feed(reply[start : start + step])
    return sent + screen.close(), screen.rejection


def check(data):
    route, step = data[:2].ljust(2, b"\0")
    path, reply = PATHS[route % len(PATHS)], data[2:]
    sent, rejection = screened(path, reply, 1 + step)
    assert bool(screened(path, reply, len(data) + 1)[1]) == bool(rejection), "the cuts mattered"
    assert not any(WORD in text for text in visible_texts(path, sent)), "the word was sent"
    masked, refusal = screened(path, reply, 1 + step, MASKING)
    assert not any(WORD in text for text in visible_texts(path, masked)), "the word was left"
    assert refusal is None or (rejection and refusal.status != 500), "only masking failed"
    if rejection:
        assert rejection.status != 500, "the reader raised"
        assert rejection.message.encode() in sent[-1000:], "no error ended the stream"
    else:
        assert sorted(sent) == sorted(reply)  # sorted, because keep-alives may overtake
        assert visible_texts(path, sent) == visible_texts(path, reply)
