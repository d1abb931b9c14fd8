"""What each table joins, refuses and skips, and that none hides an application's own text."""

import json
import logging

import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionMessage

from .support import (
    AFTER,
    CHAT,
    MESSAGES,
    RESPONSES,
    WHOLE_WORD_GUARDS,
    completion,
    event,
    parts,
    policy_of,
    prompt,
    response_event,
    response_of,
    screen,
)
from .test_bodies import verdict
from .test_data import GEMINI, VERTEX
from .test_middleware import Exchange

GEMINI_STREAM = "/v1beta/models/m:streamGenerateContent"
SPLIT = parts("pass", "word")
SCHEMA_TOOL = {"name": "f", "input_schema": {"properties": {"password": {}}}}


def candidate(*texts, index=0, **part):
    content = {"role": "model", "parts": [{"text": text, **part} for text in texts]}
    return {"candidates": [{"index": index, "content": content, "finishReason": "STOP"}]}


def ollama_line(text, done=False):
    message = {"role": "assistant", "content": text}
    return json.dumps({"model": "m", "message": message, "done": done}).encode() + b"\n"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (GEMINI, {"contents": [{"parts": [{"text": "pass"}, {"text": "word"}]}]}),
        (GEMINI, {"contents": [], "system_instruction": {"parts": SPLIT}}),
        (
            "/v1beta/models/m:countTokens",
            {"generateContentRequest": {"contents": {"parts": SPLIT}}},
        ),
        (MESSAGES + "/batches", {"requests": [{"params": prompt(SPLIT)}]}),
        (MESSAGES + "/batches", {"requests": [{"params": {"tools": [SCHEMA_TOOL]}}]}),
        (VERTEX, prompt(SPLIT)),
        ("/v1/publishers/mistralai/models/m:streamRawPredict", prompt(SPLIT)),
        ("/v1/conversations", {"items": [{"content": SPLIT}]}),
        ("/v1/conversations/conv_1/items", {"items": [{"content": SPLIT}]}),
        ("/api/chat", {"model": "m", "format": {"type": "object", "properties": {"password": {}}}}),
    ],
)
def test_a_wrapped_body_is_read_by_its_own_table(path, body):
    assert verdict(policy_of("password"), body, path) == "block"
    assert verdict(policy_of("other"), body, path) == "pass"


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/completion", {"prompt": ["a", 7]}),
        ("/infill", {"input_prefix": [7]}),
        ("/embedding", {"content": [7]}),
        ("/generate", {"input_ids": [[7]]}),
        ("/v1/completions", {"prompt": {"prompt_token_ids": [7]}}),
        ("/v1/completions", {"prompt_embeds": "AAAA"}),
        (CHAT, prompt("hi") | {"input_ids": [7]}),
        ("/api/generate", {"model": "m", "context": [7]}),
    ],
)
def test_a_prompt_that_is_no_text_is_refused(path, body):
    assert verdict(policy_of("password"), body, path) == "uninspectable"


@pytest.mark.parametrize("field", ["text", "id", "model", "user", "status", "instructions", "type"])
@pytest.mark.parametrize(
    "path",
    [
        "/survey/responses",
        "/docs/embeddings",
        "/todo/completions",
        "/v1/messages",
        "/api/chat",
        "/conversations",
        "/audio/speech",
    ],
)
def test_an_own_route_with_a_known_ending_hides_nothing(path, field):
    policy = policy_of("password")
    reply = json.dumps({field: "password"}, indent=2).encode()
    assert policy.check_response(reply, path)
    assert Exchange(policy, [reply]).request(path=path).status == 502
    assert screen(policy, [event({field: "pass"}), event({field: "word"})], path)[1]
    if (path, field) != ("/api/chat", "model"):  # that is a whole request of Ollama's
        assert policy.check_request(reply, path)


def test_long_embeddings_pass_unparsed():
    data = [{"object": "embedding", "embedding": [0.5] * 2000}] * 120
    body = json.dumps({"object": "list", "data": data}).encode()
    policy = policy_of("5", max_response_bytes=10**6)
    chunks = [body[start : start + 2**16] for start in range(0, len(body), 2**16)]
    assert Exchange(policy, chunks).request(path="/v1/embeddings").body == body
    assert policy.check_response(body, "/v1/embeddings") is None


def test_a_reply_is_joined_across_parts_and_items():
    policy = policy_of("password")
    items = [{"type": "message", "content": parts(t, kind="output_text")} for t in ("pass", "word")]
    assert verdict(policy, response_of(*items), RESPONSES, AFTER) == "block"
    assert verdict(policy, candidate("pass", "word"), GEMINI, AFTER) == "block"
    events = [
        response_event("output_text.delta", 0, delta="pass"),
        response_event("output_item.done", 0, item=items[0]),
        response_event("output_item.added", 1, item={"type": "message"}),
        response_event("output_text.delta", 1, delta="word"),
    ]
    sent, rejection = screen(policy, events, RESPONSES)
    assert (sent, rejection.code) == (b"", "response_rejected")


def test_geminis_candidates_thoughts_and_arguments_are_channels():
    def argument(text, path="$.q"):
        call = {"partialArgs": [{"jsonPath": path, "stringValue": text}]}
        return {"candidates": [{"content": {"parts": [{"functionCall": call}]}}]}

    for values, blocks in [
        ([candidate("pass"), candidate("x", index=1), candidate("word")], True),
        ([candidate("pass"), candidate("word", index=1)], False),
        ([candidate("pass", thought=True), candidate("word")], False),
        ([argument("pass"), argument("x", "$.other"), argument("word")], True),
    ]:
        events = list(map(event, values))
        sent, rejection = screen(policy_of("password"), events, GEMINI_STREAM)
        assert (sent, bool(rejection)) == (b"" if blocks else b"".join(events), blocks)


@pytest.mark.parametrize("name", WHOLE_WORD_GUARDS)
def test_a_token_of_ollama_or_gemini_is_no_word(name):
    policy = policy_of("hell", name=name)
    lines = [ollama_line("hell"), ollama_line("o"), ollama_line("", done=True)]
    assert screen(policy, lines, "/api/chat") == (b"".join(lines), None)
    events = [event(candidate("hell")), event(candidate("o"))]
    assert screen(policy, events, GEMINI_STREAM) == (b"".join(events), None)


@pytest.mark.parametrize("label", ["application/octet-stream", "application/binary"])
def test_a_downloaded_file_is_screened_and_its_lines_are_not_joined(label):
    def download(*chunks):
        exchange = Exchange(policy_of("password"), chunks, content_type=label)
        return exchange.request(b"", path="/v1/files/file-1/content").body == b"".join(chunks)

    def line(text):
        return (
            json.dumps({"custom_id": "1", "response": {"body": completion(text)}}).encode() + b"\n"
        )

    assert download(line("pass"), line("word"))
    assert download(b"\x89PNG\0password")
    assert not download(line("fine"), line("password"))
    assert not download(b"a,b\n1,password\n")


def test_a_location_shows_no_key_that_the_user_chose(caplog):
    caplog.set_level(logging.INFO, "wordgate")
    policy_of("password").check_request({"John_Smith_078051120": {"note": "password"}}, "/own")
    assert caplog.records[0].location == "*.note"


def test_the_sdks_objects_are_read_and_any_other_is_a_type_error():
    policy = policy_of("password")
    for text, blocks in [("fine", False), ("password", True)]:
        message = ChatCompletionMessage(role="assistant", content=text)
        assert bool(policy.check_request({"messages": [message], "n": openai.omit})) == blocks
        assert bool(policy.check_response(ChatCompletion(**completion(text)))) == blocks
    for other in (object(), b"bytes", {1}):
        with pytest.raises(TypeError, match=r"messages\[0\] must be JSON"):
            policy.check_request({"messages": [other]})
