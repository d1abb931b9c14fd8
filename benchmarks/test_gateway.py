"""What a policy costs, beside only parsing the same JSON."""

import json
from functools import partial

import pytest

import wordgate
from wordgate import reference

from .corpus import plant
from .test_calls import CHUNK, chunks_of
from .timing import WORDGATE, check

CHAT = "/v1/chat/completions"
MESSAGES, MESSAGE_LENGTH = 30, 1000
PARSER = "json.loads"
MASKING = "A policy that masks, beside one that blocks, on clean text"
PLUGINS = {"word-filter": reference.WordFilter, "keyword-filter": reference.KeywordFilter}


def policy_for(entries, stage, mode="block", name="word-filter"):
    config = {"blocked_words" if name == "word-filter" else "words": list(entries)}
    rule = {"name": name, "stage": stage, "mode": mode, "config": config}
    return wordgate.Policy.from_dict({"plugins": [rule]})


def encode(value):
    """As the official SDKs send it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()


def request_of(texts):
    roles = ("user", "assistant")
    messages = [{"role": roles[turn % 2], "content": text} for turn, text in enumerate(texts)]
    return encode({"model": "gpt-4o", "messages": messages, "temperature": 0.2})


@pytest.mark.parametrize("kind", ["ascii", "curly", "russian", "chinese"])
def test_check_request(corpus, race, record, kind):
    entries = corpus.entries(kind, "real")
    policy, oracle = policy_for(entries, "before_request"), reference.WordFilter(entries)
    texts = [text[:MESSAGE_LENGTH] for text in corpus.texts(kind, 2000)]
    chats = [texts[first : first + MESSAGES] for first in range(200)]
    spoiled = [chat[:-1] + plant(chat[-1:], entries, MESSAGE_LENGTH) for chat in chats[:5]]
    blocks = {WORDGATE: lambda chat: bool(policy.check_request(request_of(chat), path=CHAT))}
    answers = check(blocks, lambda chat: any(map(oracle.blocks, chat)), chats[:5] + spoiled)
    assert answers == [False] * 5 + [True] * 5
    contestants = {WORDGATE: lambda body: policy.check_request(body, path=CHAT), PARSER: json.loads}
    times = race(contestants, [request_of(chat) for chat in chats])
    table = f"Policy.check_request on bytes, {MESSAGES} messages of {MESSAGE_LENGTH:,} characters"
    record(table, (kind,), times.pop(WORDGATE), "ns", times, goal=1)


def chat_event(piece):
    choice = {"index": 0, "delta": {"content": piece}, "logprobs": None, "finish_reason": None}
    about = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "gpt-4o"}
    return {**about, "choices": [choice]}


def responses_event(piece):
    place = {"item_id": "msg_1", "output_index": 0, "content_index": 0, "sequence_number": 1}
    return {"type": "response.output_text.delta", **place, "delta": piece, "logprobs": []}


def messages_event(piece):
    delta = {"type": "text_delta", "text": piece}
    return {"type": "content_block_delta", "index": 0, "delta": delta}


def frame_of(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return name.encode() + b"data: " + encode(event) + b"\n\n"


def arguments_event(piece):
    call = {"index": 0, "function": {"arguments": piece}}
    return chat_event("") | {"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]}


def screened(policy, path, frames):
    screen = policy.screen_events(path)
    sent = b"".join(map(screen.feed, frames)) + screen.close()
    return None if screen.rejection else sent


EVENTS = {
    "chat": (CHAT, chat_event),
    "responses": ("/v1/responses", responses_event),
    "messages": ("/v1/messages", messages_event),
}


@pytest.mark.parametrize(("path", "event_of"), EVENTS.values(), ids=EVENTS)
def test_event(corpus, race, record, path, event_of):
    entries, texts = corpus.entries("ascii", "real"), corpus.texts("ascii", 2000)[:20]
    policy, oracle = policy_for(entries, "after_request"), reference.WordFilter(entries)

    def frames_of(text):
        return [frame_of(event_of(piece)) for piece in chunks_of(text)]

    check(
        {WORDGATE: lambda text: screened(policy, path, frames_of(text))},
        lambda text: None if oracle.blocks(text) else b"".join(frames_of(text)),
        texts + plant(texts, entries, 2000),
    )
    # The parser is given text, which spares it the guessing of an encoding.
    replies = [
        (frames_of(text), [encode(event_of(piece)).decode() for piece in chunks_of(text)])
        for text in texts
    ]
    contestants = {
        WORDGATE: lambda reply: screened(policy, path, reply[0]),
        PARSER: lambda reply: list(map(json.loads, reply[1])),
    }
    times = race(contestants, replies, per=len(replies[0][0]))
    table = f"A server-sent event with {CHUNK} characters of text"
    record(table, (path,), times.pop(WORDGATE), "ns", times, goal=1 / 2)


@pytest.mark.parametrize("name", PLUGINS)
def test_masking_a_request(corpus, race, record, name):
    entries, texts = corpus.entries("ascii", "real"), corpus.texts("ascii", 100)
    masks, blocks = (policy_for(entries, "before_request", m, name) for m in ("mask", "block"))

    def masked(text):
        return json.loads(masks.inspect_request(request_of([text])).body)["messages"][0]["content"]

    check({WORDGATE: masked}, PLUGINS[name](entries).mask, plant(texts[:20], entries, 100))
    texts = [t for t in corpus.texts("ascii", 2000) if not blocks.check_request(request_of([t]))]
    bodies = [request_of(t[:MESSAGE_LENGTH] for t in texts[n : n + MESSAGES]) for n in range(50)]
    times = race({WORDGATE: masks.inspect_request, "block": blocks.inspect_request}, bodies)
    record(MASKING, (name, "a request"), times.pop(WORDGATE), "ns", times, goal=1 / 1.25)


@pytest.mark.parametrize("name", PLUGINS)
@pytest.mark.parametrize("kind", [*EVENTS, "arguments"])
def test_masking_an_event(corpus, race, record, name, kind):
    path, event_of = EVENTS.get(kind, (CHAT, arguments_event))
    entries = corpus.entries("ascii", "real")
    masks, blocks = (policy_for(entries, "after_request", m, name) for m in ("mask", "block"))

    def frames_of(text):
        text = json.dumps({"text": text}) if kind == "arguments" else text
        return [frame_of(event_of(piece)) for piece in chunks_of(text)]

    oracle, short = PLUGINS[name](entries), corpus.texts("ascii", 100)[:20]
    check(
        {WORDGATE: lambda text: screened(masks, path, frames_of(text))},
        lambda text: b"".join(frames_of(oracle.mask(text))),
        [text for text in plant(short, entries, 100) if text.isprintable() and '"' not in text],
    )
    replies = list(
        filter(partial(screened, blocks, path), map(frames_of, corpus.texts("ascii", 2000)[:20]))
    )
    contestants = {
        WORDGATE: partial(screened, masks, path),
        "block": partial(screened, blocks, path),
    }
    times = race(contestants, replies, per=sum(map(len, replies)) / len(replies))
    record(MASKING, (name, f"an event of {kind}"), times.pop(WORDGATE), "ns", times, goal=1 / 1.25)
