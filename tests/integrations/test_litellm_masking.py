"""`mode: mask` in a real LiteLLM proxy."""

import json
import re

import pytest
from litellm_proxy import (
    CHAT,
    COUNTS,
    MESSAGES,
    NOISE,
    RESPONSES,
    STREAMS,
    anthropic_events,
    batch,
    calls,
    chat,
    completion,
    responses_events,
    sent,
    sse,
    streamed,
    transcribe,
    upload,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pydantic")

PROMPTS = {
    CHAT: lambda text: chat([{"type": "text", "text": part} for part in (text[:5], text[5:])]),
    MESSAGES: lambda text: chat(model="claude", max_tokens=9, system=text),
    RESPONSES: lambda text: {"model": "m", "input": text},
    "/v1/completions": lambda text: {"model": "m", "prompt": text},
    "/v1/embeddings": lambda text: {"model": "m", "input": [text]},
    "/v1/images/generations": lambda text: {"model": "painter", "prompt": text},
} | {path: body for path, body in COUNTS.items() if "gem" not in path}


@pytest.mark.parametrize("path", PROMPTS)
def test_a_request_is_masked(proxy, upstream, path):
    upstream.reply(completion(content="fine") | {"input_tokens": 7})
    proxy.post(path, json=PROMPTS[path]("a Falcon flies"))
    assert b"a [X]" in sent(upstream)
    assert not re.search(rb"Fal|con\b", sent(upstream))


def test_metadata_that_goes_to_the_provider_is_masked(proxy, upstream):
    upstream.reply(responses_events(["fine"])[-1]["response"])
    reply = proxy.post(RESPONSES, json={"model": "m", "input": "a", "metadata": {"b": "Falcon"}})
    assert (reply.status_code, json.loads(sent(upstream))["metadata"]) == (200, {"b": "[X]"})


def test_a_recordings_name_is_refused(proxy, upstream):
    upstream.reply({"text": "fine"})
    files = {"file": ("Falcon.wav", NOISE)}
    reply = proxy.post("/v1/audio/transcriptions", data={"model": "ear"}, files=files)
    assert (reply.status_code, calls(upstream)) == (400, [])


def test_a_batch_is_masked_and_another_file_refused(proxy, upstream):
    assert upload(proxy, upstream, batch("a Falcon flies"), "batch").status_code == 200
    assert b"a [X] flies" in sent(upstream)
    assert (upload(proxy, upstream, "a Falcon flies").status_code, calls(upstream)) == (400, [])


def test_a_reply_is_masked(proxy, upstream):
    text = "a Falcon flies"
    call = {"id": "1", "function": {"name": "f", "arguments": '{"a": "F\\u0061lcon"}'}}
    body = completion(content=text, tool_calls=[call])
    tokens = [{"token": t, "logprob": 0, "top_logprobs": []} for t in ("a Fal", "con flies")]
    body["choices"][0]["logprobs"] = {"content": tokens}
    upstream.reply(body)
    reply = proxy.post(CHAT, json=chat())
    message = reply.json()["choices"][0]["message"]
    assert message["content"] == "a [X] flies"
    assert json.loads(message["tool_calls"][0]["function"]["arguments"]) == {"a": "[X]"}
    assert "Fal" not in reply.text

    body = anthropic_events([])[0]["message"] | {"content": [{"type": "text", "text": text}]}
    upstream.reply(body | {"stop_reason": "end_turn"})
    reply = proxy.post(MESSAGES, json=chat(model="claude", max_tokens=9))
    assert reply.json()["content"][0]["text"] == "a [X] flies"

    upstream.reply(responses_events([text])[-1]["response"])
    reply = proxy.post(RESPONSES, json={"model": "m", "input": "hello"})
    assert reply.json()["output"][0]["content"][0]["text"] == "a [X] flies"

    upstream.reply({"text": text})
    assert transcribe(proxy).json()["text"] == "a [X] flies"
    upstream.reply({"error": {"message": text}}, 400)
    assert "a [X] flies" in proxy.post(CHAT, json=chat()).json()["error"]["message"]


@pytest.mark.parametrize("stream", [False, True])
def test_signed_thinking_is_refused_and_not_masked(proxy, upstream, stream):
    block = {"type": "thinking", "thinking": "a Falcon flies", "signature": "c2ln"}
    events = anthropic_events(["x", "y"])
    events[1]["content_block"] = block | {"thinking": "", "signature": ""}
    events[2]["delta"] = {"type": "thinking_delta", "thinking": block["thinking"]}
    events[3]["delta"] = {"type": "signature_delta", "signature": block["signature"]}
    if stream:
        upstream.stream(sse(events))
    else:
        upstream.reply(events[0]["message"] | {"content": [block], "stop_reason": "end_turn"})
    reply = proxy.post(CHAT, json=chat(model="claude", stream=stream))
    assert "response blocked by content policy" in reply.text
    assert "Falcon" not in reply.text


@pytest.mark.parametrize("kind", STREAMS)
def test_a_stream_is_masked(proxy, upstream, kind):
    text, raw = streamed(proxy, upstream, kind, "a Falcon, falconry and F-a-l-c-o-n")
    assert text == "a [X], falconry and [X]"
    assert "content policy" not in raw
    assert "Falcon" not in raw
    assert raw.count(text) == (2 if kind == "responses" else 0)
